"""Readers and editors of text. They are pure: text in, values and spans out."""
