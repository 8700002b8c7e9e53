"""Runs `monitor schedule` with the same arguments."""

import sys

from monitor.cli import main

if __name__ == "__main__":
    main(["schedule", *sys.argv[1:]])
