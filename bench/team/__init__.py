"""A simulated team, and an oracle that judges every merge it makes. Nothing here imports dibs.

simulation   one run from its seed, and shrinking a failure
person       one member in one worktree, and the chances of one step
edits        what people do to records
habits       what they do with git
merging      how they merge, from `check` to the commit
attempt      the rules that each stage of a merge is held to
advice       what `check` and git name and advise
oracle       what a merge should give
reading      records, read from their files
history      commits, read from git's objects
retitles     how often git pairs a retitled ticket, apart from the simulation
shell        runs each command, and writes it down as a script
worker       runs dibs's command line without starting Python each time
"""
