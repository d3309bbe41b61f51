"""Metrics that compare predictions with gold text."""
