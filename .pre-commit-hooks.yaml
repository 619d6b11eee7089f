- id: dibs-check
  name: dibs check
  description: Find broken tickets, tasks and RFDs, and ids that a merge would make clash.
  entry: dibs check
  language: python
  # A clash can come from the base moving on, with no file of this commit involved.
  always_run: true
  pass_filenames: false
