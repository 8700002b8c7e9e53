"""Whether a bias reaches search results and classifiers."""
