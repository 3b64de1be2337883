"""Reads and edits the configuration files of harnesses, keeping whatever else the user wrote in them."""
