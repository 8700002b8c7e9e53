"""What is stale, and bringing it up to date."""
