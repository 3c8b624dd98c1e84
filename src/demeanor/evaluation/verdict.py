"""How far a code can be trusted beside the human coders, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from demeanor.core.conversation import Status
from demeanor.core.prose import figure, series
from demeanor.stats.resampling import Interval

USEFUL = 0.3
"""The bottom of the 95% interval of the model's agreement must reach this. So must its figure after the confounds."""
CLEARLY_LEFT = 0.15
"""The bottom of that figure's interval must reach this."""
CODER_MARGIN = 0.05
"""And for "as good as a coder", the model must be shown to trail a coder by less than this, both times."""
# With fewer rated groups, a score's interval is the whole scale.
FEWEST_GROUPS = 9
# With fewer groups that two coders rated, the bootstrap understates the doubt about the coders.
_FEWEST_DOUBLE_CODED = 20


class Verdict(StrEnum):
    AS_GOOD = "as good as a coder"
    USEFUL = "useful with checking"
    NOT_YET = Status.UNRELIABLE.value
    NO_STANDARD = Status.NO_STANDARD.value


@dataclass(frozen=True)
class Evidence:
    """`measure` names the agreement: a correlation or a kappa. Each `difference` is the model's minus a coder's."""

    measure: str
    groups: int
    double_coded: int
    agreement: Interval
    adjusted: Interval
    confounds: Sequence[str]
    difference: Interval
    adjusted_difference: Interval
    disagreement: str = ""
    """How the coders fall short, if they do."""
    contrary: Sequence[str] = ()

    def verdict(self) -> dict[str, str]:
        """The columns `verdict` and `reason`."""
        verdict, reason = self._distrust() or self._trust()
        return {"verdict": verdict.value, "reason": reason}

    def _distrust(self) -> tuple[Verdict, str] | None:
        if self.groups < FEWEST_GROUPS:
            return (
                Verdict.NOT_YET,
                f"Only {self.groups} groups were rated with it, and {FEWEST_GROUPS} are needed.",
            )
        if self.disagreement:
            return Verdict.NO_STANDARD, f"{self.disagreement}, so there is no standard to hold a model to."
        if not self.agreement.low >= USEFUL:
            return (
                Verdict.NOT_YET,
                f"The {self.measure} is {self.agreement}, which could be under {USEFUL}.",
            )
        if not (self.adjusted.value >= USEFUL and self.adjusted.low >= CLEARLY_LEFT):
            return (
                Verdict.NOT_YET,
                f"After allowing for {self._allowed}, too little {self.measure} is left: {self.adjusted}.",
            )
        return None

    def _trust(self) -> tuple[Verdict, str]:
        follows = f"After allowing for {self._allowed}, the {self.measure} is {figure(self.adjusted.value)}"
        if self.contrary:
            return (
                Verdict.USEFUL,
                f"{follows}, but no coder is a benchmark while {series(self.contrary)} runs against the rest.",
            )
        if self.double_coded < _FEWEST_DOUBLE_CODED:
            return Verdict.USEFUL, (
                f"{follows}, but two coders rated it in only {self.double_coded} groups, and "
                f"{_FEWEST_DOUBLE_CODED} are needed to show that the model matches one."
            )
        lows = self.difference.low, self.adjusted_difference.low
        if not all(low > -CODER_MARGIN for low in lows):
            return Verdict.USEFUL, f"{follows}, but the model could be {figure(-min(lows))} behind a coder."
        return (
            Verdict.AS_GOOD,
            f"{follows}, and the model is at worst {CODER_MARGIN} behind a coder.",
        )

    @property
    def _allowed(self) -> str:
        return series(self.confounds[:3]) or "confounds"
