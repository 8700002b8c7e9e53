"""From files, feeds and databases to stored documents."""
