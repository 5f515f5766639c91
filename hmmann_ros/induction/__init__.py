"""From experiences to a model, one stage a file."""
