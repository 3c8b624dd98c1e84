"""Every experiment, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from demeanor.models.linear import Linear
from demeanor.models.neighbours import Neighbours
from demeanor.models.recipe import Recipe
from demeanor.models.recipes import RECIPES
from demeanor.models.sequence import Reading, Recurrent
from demeanor.research.experiments import published
from demeanor.study.views import Pooled

Emotions = Literal["given", "whole", "half", "random"]


@dataclass(frozen=True, eq=False)
class Arm:
    """One recipe in a comparison, with the `published` figure for each of the paper's codes.

    `emotions` says which ER it reads: as given, trained on the whole or half of a corpus, or untrained.
    """

    name: str
    recipe: Recipe
    published: Mapping[str, float] = field(default_factory=dict)
    emotions: Emotions = "given"


@dataclass(frozen=True)
class Experiment:
    """`kind` names a function in `measures`. Each arm is tested against the first. `protocol` is the paper's."""

    title: str
    kind: Literal["accuracy", "uncertainty", "detection", "timelines", "similarity"]
    arms: tuple[Arm, ...] = ()
    protocol: str = "leave-four-out"


_BBP = Arm("B-BP", RECIPES["bbp"], published.BBP)
_EBP = tuple(Arm(f"E-BP_{i}", RECIPES[f"ebp{i}"], figures) for i, figures in enumerate(published.EBP))
_REDUCED = tuple(
    Arm(f"{seconds} s (printed as {4 * 2**i})", RECIPES[f"reduced{i}"], published.REDUCED[i])
    for i, seconds in enumerate((4.0, 7.5, 13.9, 21.6, 26.7))
)
_RAW_20, _RAW_5 = (Neighbours(f"lld420-{seconds}s", "scaled", votes=1) for seconds in (20, 5))
_ELSEWHERE_20, _ELSEWHERE_5 = (Neighbours(f"manifold-{seconds}s", votes=1) for seconds in (20, 5))

EXPERIMENTS = {
    "p1-table2": Experiment("Detecting each emotion", "detection"),
    "p1-table3": Experiment("Behaviour from emotion decisions", "accuracy", (_BBP,)),
    "p1-table4": Experiment("Behaviour from each emotion layer", "accuracy", (_BBP, *_EBP)),
    "p1-table5": Experiment("Behaviour from windows of each length", "accuracy", _REDUCED),
    "p1-half-data": Experiment(
        "With half of the emotion data",
        "accuracy",
        (
            *(replace(arm, emotions="whole") for arm in _EBP[1:]),
            *(Arm(f"E-BP_{i}, half", _EBP[i].recipe, best, "half") for i, best in published.EBP_HALF.items()),
        ),
    ),
    "p1-figure7": Experiment("Like proportions of emotion, opposite ratings", "timelines", (_BBP,)),
    "p1-figure8": Experiment("Uncertainty removed, beyond B-BP", "uncertainty", (_BBP, *_EBP, *_REDUCED)),
    "p2-table2": Experiment(
        "The manifold, trained in domain and elsewhere",
        "accuracy",
        (
            Arm("raw features", _RAW_20, {"acceptance": published.RAW["acceptance"]}),
            Arm(
                "in domain",
                replace(_RAW_20, projection="manifold"),
                {"acceptance": published.IN_DOMAIN_ACCEPTANCE},
            ),
            Arm("out of domain", _ELSEWHERE_20, {"acceptance": published.FILMS_20["acceptance"]}),
        ),
        "leave-one-out",
    ),
    "p2-table3": Experiment(
        "The manifold, by length of window",
        "accuracy",
        (
            Arm("raw features", _RAW_20, published.RAW),
            Arm("20 s", _ELSEWHERE_20, published.FILMS_20),
            Arm("5 s", _ELSEWHERE_5, published.FILMS_5),
        ),
        "leave-one-out",
    ),
    "p2-figure2": Experiment(
        "Nearest windows among the five lowest and five highest rated",
        "similarity",
        (Arm("manifold", _ELSEWHERE_5),),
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
            Arm("manifold, contrast within a speaker", replace(_RAW_5, projection="manifold-contrast")),
            Arm("manifold, out of domain", _ELSEWHERE_5),
        ),
        "leave-one-out",
    ),
    "manifold-variants": Experiment(
        "Do more votes, or a better input, help the manifold?",
        "accuracy",
        (
            Arm("raw features", RECIPES["neighbours-raw"]),
            Arm("manifold", Neighbours("lld420-5s", "manifold")),
            Arm("manifold, out of domain", RECIPES["neighbours"]),
            Arm("tone", Neighbours("tone", "scaled")),
            Arm("manifold of tone", Neighbours("tone", "manifold")),
        ),
        "leave-one-out",
    ),
}
