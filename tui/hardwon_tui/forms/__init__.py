"""Writing a record: in a form, or as YAML in an editor."""
