"""The summary and everything that solves from it. Arrays only, no names."""
