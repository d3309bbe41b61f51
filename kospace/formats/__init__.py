"""Locating the text in each file format. A format never rebuilds a file."""
