"""What every kind of record shares: errors, time, text, files, git, settings and cards."""
