"""Every setting, declared once and checked, with the calendar and the built-in word lists."""
