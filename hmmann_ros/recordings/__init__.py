"""Bags and tables in, labels out."""
