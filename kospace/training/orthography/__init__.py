"""The `[orthography]` stage of Korean training: rule labels and contrast data."""
