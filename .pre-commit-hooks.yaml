- id: skill-lint
  name: skill-lint
  description: Check that the staged changes keep each skill's execution reminders valid.
  entry: skillmend lint --staged
  language: python
  files: '(?i)\.md$'
  pass_filenames: false
