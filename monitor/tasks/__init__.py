"""The workspace, the names of its artefacts, and the workers that make them."""
