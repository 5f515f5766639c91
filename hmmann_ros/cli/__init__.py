"""The `hmmann` command."""
