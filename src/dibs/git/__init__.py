"""Talking to git, and finding the repository that a folder is in."""
