"""Measures systems that users already have. Nothing here needs a database or sources."""
