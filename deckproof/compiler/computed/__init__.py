r"""Computed values: `\val` commands, and the samples that `vary` draws."""
