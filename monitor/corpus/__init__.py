"""Sources, dates, periods and tokens."""
