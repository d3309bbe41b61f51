"""Teacher models that produce pseudo-labels."""
