"""Learn a lab's behaviour codes from rated recordings, and rate the rest."""
