"""What each release stored and promised, kept so that later code can be held to it."""
