"""Three-way merges of a ticket, and of the board's order."""
