"""Every experiment, as data. Published figures are percentages, on the papers' own corpora."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from demeanor.models.linear import Linear
from demeanor.models.neighbours import Neighbours
from demeanor.models.recipe import Recipe
from demeanor.models.recipes import RECIPES
from demeanor.models.sequence import Reading, Recurrent
from demeanor.study.views import Pooled

Emotions = Literal["given", "half", "random"]


@dataclass(frozen=True)
class Arm:
    """One recipe in a comparison. `emotions` says which ER it reads: as given, trained on half, or untrained."""

    name: str
    recipe: Recipe
    published: float | None = None
    emotions: Emotions = "given"


@dataclass(frozen=True)
class Experiment:
    """`kind` names a function in `measures`. Each arm is tested against the first. `protocol` is the paper's."""

    title: str
    kind: Literal["accuracy", "uncertainty", "detection", "timelines", "similarity"]
    arms: tuple[Arm, ...] = ()
    protocol: str = "leave-four-out"
    published: Mapping[str, float] = field(default_factory=dict)


_BBP = Arm("B-BP", RECIPES["bbp"], 60.43)
_EBP = tuple(
    Arm(f"E-BP_{i}", RECIPES[f"ebp{i}"], paper) for i, paper in enumerate((58.86, 59.79, 60.79, 65.0, 69.0))
)
_REDUCED = tuple(
    Arm(f"{field} s (printed as {4 * 2**i})", RECIPES[f"reduced{i}"], paper)
    for i, (field, paper) in enumerate(
        ((4.0, 63.43), (7.5, 62.71), (13.9, 63.36), (21.6, 66.36), (26.7, 65.57))
    )
)
_RAW_20, _RAW_5 = (Neighbours(f"lld420-{seconds}s", "scaled") for seconds in (20, 5))
_ELSEWHERE_20, _ELSEWHERE_5 = (Neighbours(f"manifold-{seconds}s") for seconds in (20, 5))

EXPERIMENTS = {
    "p1-table2": Experiment(
        "Detecting each emotion",
        "detection",
        published={
            "anger": 61.2,
            "disgust": 64.9,
            "fear": 57.0,
            "happiness": 63.1,
            "sadness": 62.5,
            "surprise": 56.2,
        },
    ),
    "p1-table3": Experiment("Behaviour from emotion decisions", "accuracy", (_BBP,)),
    "p1-table4": Experiment("Behaviour from each emotion layer", "accuracy", _EBP),
    "p1-table5": Experiment("Behaviour from windows of each length", "accuracy", _REDUCED),
    "p1-half-data": Experiment(
        "With half of the emotion data",
        "accuracy",
        (*_EBP[1:], *(Arm(f"{arm.name}, half", arm.recipe, emotions="half") for arm in _EBP[1:])),
    ),
    "p1-figure7": Experiment("Like proportions of emotion, opposite ratings", "timelines", (_BBP,)),
    "p1-figure8": Experiment("Uncertainty removed, beyond B-BP", "uncertainty", (_BBP, *_EBP, *_REDUCED)),
    "p2-table2": Experiment(
        "The manifold, trained in domain and elsewhere",
        "accuracy",
        (
            Arm("raw features", _RAW_20, 57.5),
            Arm("in domain", replace(_RAW_20, projection="manifold"), 69.29),
            Arm("out of domain", _ELSEWHERE_20, 66.43),
        ),
        "leave-one-out",
    ),
    "p2-table3": Experiment(
        "The manifold, by length of window",
        "accuracy",
        (
            Arm("raw features", _RAW_20, 56.88),
            Arm("20 s", _ELSEWHERE_20, 64.11),
            Arm("5 s", _ELSEWHERE_5, 69.11),
        ),
        "leave-one-out",
    ),
    "p2-figure2": Experiment(
        "Nearest windows among the five lowest and five highest rated",
        "similarity",
        (Arm("manifold", _ELSEWHERE_5, 90.0),),
    ),
    "order": Experiment(
        "Does order matter?",
        "accuracy",
        (
            _EBP[4],
            Arm("E-BP_4, shuffled seconds", Recurrent(Reading("er4", shuffled=True))),
            Arm("mean pooling", Linear((Pooled("er4", ("mean",)),))),
        ),
    ),
    "transfer": Experiment(
        "Does emotion training transfer?",
        "accuracy",
        (_EBP[4], Arm("E-BP_4, random encoder", RECIPES["ebp4"], emotions="random")),
    ),
    "manifold-controls": Experiment(
        "Does the manifold beat simpler spaces?",
        "accuracy",
        (
            Arm("raw features", _RAW_5),
            Arm("PCA", replace(_RAW_5, projection="pca")),
            Arm("autoencoder", replace(_RAW_5, projection="autoencoder")),
            Arm("manifold", replace(_RAW_5, projection="manifold")),
            Arm("manifold, per speaker", replace(_RAW_5, projection="manifold-per-speaker")),
            Arm("manifold, out of domain", _ELSEWHERE_5),
        ),
        "leave-one-out",
    ),
}
