"""What a parsed expression comes to on a table's rows."""
