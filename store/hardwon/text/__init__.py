"""Terms, redaction and keeping stored text inert."""
