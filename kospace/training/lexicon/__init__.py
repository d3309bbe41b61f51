"""Building the lexicon of a model."""
