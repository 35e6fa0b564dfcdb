"""Scripts that run in a process of their own. They import nothing else of linreg, so they start quickly.

Each has `unpack(data, most_cells, most_columns, ...)`, which returns an Arrow table and a dict about it.
With "refusal" or "too_large" in that dict, the file is refused.
"""
