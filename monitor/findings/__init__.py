"""From the uses of words to verdicts, with their evidence and sentences."""
