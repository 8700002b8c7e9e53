"""Training, storing and aligning a period's vectors."""
