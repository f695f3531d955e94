"""The changes between releases, for `diff` and the release notes."""
