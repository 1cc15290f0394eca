- id: skill-lint
  name: skill-lint
  description: Check that the staged changes keep each skill's execution reminders valid.
  entry: skillmend lint --staged
  language: python
  always_run: true # A commit that only deletes a file would skip it.
  pass_filenames: false
