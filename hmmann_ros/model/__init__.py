"""The networks, the model, its tracker and its file."""
