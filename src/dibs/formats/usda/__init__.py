"""USD text layers, read and edited in place."""
