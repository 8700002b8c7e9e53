"""Designs, tests, intervals and false-discovery control, on arrays alone."""
