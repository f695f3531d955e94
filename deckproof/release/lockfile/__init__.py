"""The `deck.lock` file: its records, reader and merge, and the ids and times that it stores."""
