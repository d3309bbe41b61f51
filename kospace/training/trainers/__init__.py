"""The networks and their update steps."""
