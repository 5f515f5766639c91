"""A simulated camera robot."""
