"""Output for a terminal. Only this package imports rich, which is slow to load."""
