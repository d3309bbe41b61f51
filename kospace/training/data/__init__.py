"""Reading and preparing training text. Nothing here imports Keras."""
