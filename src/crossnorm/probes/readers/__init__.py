"""Readers that turn each kind of source file into items."""
