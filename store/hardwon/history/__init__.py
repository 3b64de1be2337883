"""History: what past sessions and commits did, read from transcripts, git and live events."""
