- id: archmate
  name: archmate check
  description: Fail on findings that are not in the baseline
  entry: archmate check --staged
  language: python
  pass_filenames: false
  always_run: true
