"""Parents, owners, resolutions and dependencies, on any board."""
