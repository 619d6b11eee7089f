"""Merging records by id: the driver, and foretelling and auditing a merge."""
