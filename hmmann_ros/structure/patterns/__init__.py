"""Finding the recurring patterns in a sequence of symbols, by minimum description length.

A sequence has one symbol for each run of a concept, so no symbol follows itself. A pattern is a
string with one character, `chr(symbol)`, for each of its symbols.
"""
