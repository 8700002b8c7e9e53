"""Tables, views, and every read and write."""
