"""The small language of conditions, derived columns and formulas. It is parsed, and never run as code."""
