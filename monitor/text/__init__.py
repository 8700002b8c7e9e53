"""From documents to tokens, and from tokens to the uses of words."""
