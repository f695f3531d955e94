"""The static site of a release, on which students download, browse and practice the deck."""
