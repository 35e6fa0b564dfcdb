"""What users call: `fit`, `compare`, `suggest` and `Model`, which joins results with their words and file."""
