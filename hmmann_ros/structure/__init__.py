"""What is built on concepts."""
