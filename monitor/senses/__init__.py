"""Groups each tracked word's uses into senses, a period at a time."""
