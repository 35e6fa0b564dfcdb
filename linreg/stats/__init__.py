"""Inference, diagnostics, validation, intervals and suggestion."""
