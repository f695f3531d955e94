"""Note identity across builds, the lock file that records it, and releases."""
