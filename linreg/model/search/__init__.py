"""Searches for a model: the simple one, and the most accurate one."""
