"""The one way to write: validate, redact, revise, index, audit."""
