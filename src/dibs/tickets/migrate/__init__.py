"""The move from counter-numbered tickets to ids."""
