"""From sheets and recordings to a `Study`."""
