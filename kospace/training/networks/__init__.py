"""The network of each recipe, in Keras layers that run on any backend."""
