"""Which rows of a grid are the table: its blocks, its header, and the totals among its rows."""
