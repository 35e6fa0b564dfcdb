"""The larger parts of pages, one job each."""
