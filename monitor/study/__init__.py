"""One project, from its documents to the records that a run publishes. Nothing here writes to the database."""
