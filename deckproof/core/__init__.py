"""Types and utilities that every layer uses: diagnostics, source maps, the model and limits."""
