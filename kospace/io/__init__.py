"""Bytes and encodings: reading text, and writing files safely."""
