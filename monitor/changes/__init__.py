"""Bands, tests, false-discovery control and evidence."""
