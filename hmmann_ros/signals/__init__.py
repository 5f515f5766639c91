"""From messages to steps, for the node and the bag reader alike."""
