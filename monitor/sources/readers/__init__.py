"""One module for each format. Its `read` turns a file into rows, and is imported only when that format is met."""
