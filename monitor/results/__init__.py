"""Typed records of results, and the database that holds them and the documents."""
