"""Whole runs, their schedule and their alerts."""
