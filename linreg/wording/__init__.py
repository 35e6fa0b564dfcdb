"""Findings put into English, and numbers into tables for people."""
