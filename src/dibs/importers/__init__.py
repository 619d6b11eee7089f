"""Tickets made from what other trackers hold."""
