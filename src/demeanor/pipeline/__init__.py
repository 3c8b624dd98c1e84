"""The commands as Python functions, and the batch runner beneath them."""
