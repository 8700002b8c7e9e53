"""One file for each metric. `measures/registry.py` lists them."""
