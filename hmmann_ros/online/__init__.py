"""Learning while labelling."""
