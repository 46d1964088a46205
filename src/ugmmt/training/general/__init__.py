"""Training an adapter of the general model."""
