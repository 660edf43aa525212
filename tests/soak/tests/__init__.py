"""Shows that each of the soak's checks can fail."""
