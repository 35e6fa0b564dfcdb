"""Gradient descent on a fit: its settings, its runs and what they show."""
