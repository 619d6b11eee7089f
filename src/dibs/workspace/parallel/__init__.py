"""Work across branches: finding clashes, repairing them, and merging records."""
