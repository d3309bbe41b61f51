"""Loading model directories, and running their networks."""
