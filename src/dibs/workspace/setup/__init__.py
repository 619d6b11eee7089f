"""What `dibs init` adds to a project for a team and its agents, and takes out again."""
