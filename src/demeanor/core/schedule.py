"""How long and how fast a network is trained."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Schedule:
    """Adam's rate falls as `(1 - epoch / epochs) ** decay`, as in the first paper; a decay of 0 holds it."""

    epochs: int
    rate: float
    batch: int
    decay: float = 0.9
    weight_decay: float = 0.0
    warmup_steps: int = 0

    def lasting(self, epochs: int | None) -> "Schedule":
        return self if epochs is None else replace(self, epochs=epochs)

    def rate_at(self, epoch: int, step: int) -> float:
        """`step` counts the updates made since training began."""
        warmth = min((step + 1) / (self.warmup_steps + 1), 1)
        return float(self.rate * warmth * (1 - epoch / self.epochs) ** self.decay)
