"""Altair charts and the page, from the SQL views alone."""
