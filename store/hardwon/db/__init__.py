"""TinyDB tables kept in SQLite, and the indexes derived from them."""
