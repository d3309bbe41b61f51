"""Columns of pandas, polars and Arrow. A library is imported only to process its own column."""
