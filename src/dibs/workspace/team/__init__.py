"""Who works on what, across worktrees and branches."""
