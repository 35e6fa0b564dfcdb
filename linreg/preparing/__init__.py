"""A frame's columns as numbers and level codes, and what each column is good for."""
