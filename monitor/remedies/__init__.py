"""Applies a remedy to the user's files, and measures what it gained and cost."""
