"""Training the tone network."""
