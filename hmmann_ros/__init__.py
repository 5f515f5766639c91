"""Tells a robot what it is doing, without labelled data."""
