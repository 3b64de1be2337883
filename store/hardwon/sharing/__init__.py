"""Shares chosen records with a team, as files in the git repository."""
