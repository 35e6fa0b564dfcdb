"""From a `Spec` and a frame to a `Fit`, and what follows from one. Findings are data, not sentences."""
