"""Bags and CSV files in, labels out."""
