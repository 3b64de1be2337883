"""Recall by meaning: the embedding model, and the upkeep of the records' vectors."""
