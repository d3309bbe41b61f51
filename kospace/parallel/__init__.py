"""Spacing or checking many files in order, in this process or on workers."""
