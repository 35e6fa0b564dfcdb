"""What is kept outside the process: the model file, and choices in an address."""
