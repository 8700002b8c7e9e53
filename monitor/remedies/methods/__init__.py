"""Methods that reduce a bias. They read no files and no settings."""
