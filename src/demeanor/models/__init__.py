"""Ways to go from primitives to a lab's codes."""
