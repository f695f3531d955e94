- id: deckproof
  name: deckproof
  description: Checks the numbers and formulas of an Anki deck's sources.
  entry: deckproof check
  language: python
  files: '(^|/)source/'
  require_serial: true
