"""Every recipe, by name."""

from dataclasses import replace
from typing import Any

from demeanor.core.components import Registry
from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import ModelError
from demeanor.core.options import TrainOptions, as_names
from demeanor.encoders import text, whisper
from demeanor.models.blend import Blend
from demeanor.models.estimator import Estimator
from demeanor.models.linear import Linear
from demeanor.models.neighbours import Neighbours
from demeanor.models.recipe import Recipe
from demeanor.models.sequence import Reading, Recurrent, ReducedContext
from demeanor.study.turn_views import TurnMean, TurnTiming
from demeanor.study.views import Pooled, TurnTaking

DEFAULT = "auto"
_N = len(EMOTIONS)
_LAYERS = [(layer * whisper.WIDTH, (layer + 1) * whisper.WIDTH) for layer in range(whisper.LAYERS)]
# Each text encoder, and the column that parts its two halves: how something was put, and what it means.
_TEXT = {text.ENGLISH.name: text.DISTILROBERTA.width, text.MULTILINGUAL.name: text.MULTILINGUAL_MINILM.width}


def _turn_words(encoder: str, half: int) -> tuple[TurnMean, ...]:
    manner, meaning = TurnMean(encoder, last=half), TurnMean(encoder, first=half)
    return manner, meaning, replace(manner, reach=6), replace(meaning, reach=3), replace(manner, offset=1)


# Nothing here follows a recording's length or its gain.
_AUTO = Linear(
    views=(
        Pooled("tone", ("mean",)),
        Pooled("tone", ("mean", "spread", "high"), last=_N),
        Pooled("tone", ("trend",), last=_N),
        Pooled("tone", ("mean", "spread", "high"), last=_N, partner=True),
        Pooled("prosody", ("mean", "spread", "trend")),
        *(Pooled("whisper", ("mean",), first=first, last=last) for first, last in _LAYERS),
        *(
            Pooled(name, ("mean",), partner=partner, by_time=True)
            for name in _TEXT
            for partner in (False, True)
        ),
        TurnTaking(),
    ),
    turn_views=(
        TurnMean("tone"),
        TurnMean("tone", last=_N, offset=-1),
        TurnMean("prosody"),
        TurnMean("whisper", *_LAYERS[1]),
        *(view for name, half in _TEXT.items() for view in _turn_words(name, half)),
        TurnMean(text.ENGLISH_SMALL.name, first=text.MINILM.width),
        TurnTiming(),
    ),
    steadiness=1.5,
)
_GRU = Recurrent(Reading("tone", relative=True))

_BUILT_IN: dict[str, Recipe] = {
    "auto": _AUTO,
    "auto-gru": Blend((_AUTO, _GRU)),
    "ridge": Linear((Pooled("tone"),)),
    "gru": _GRU,
    "bbp": Recurrent(Reading("ec")),
    **{f"ebp{depth}": Recurrent(Reading(f"er{depth}")) for depth in range(5)},
    **{
        f"reduced{count}": ReducedContext(Reading("er-unbroken"), pools=(2,) * count + (1,) * (4 - count))
        for count in range(5)
    },
    # The paper prints fields of 4, 8, 16, 32 and 64 s, which its layers do not have. The first two are
    # reduced0 and reduced1; one wider pool comes within a tenth of the others.
    **{
        f"span{seconds}": ReducedContext(Reading("er-unbroken"), pools=(pool, 1, 1, 1))
        for seconds, pool in {16: 4, 32: 9, 64: 18}.items()
    },
    "neighbours": Neighbours(),
    "neighbours-raw": Neighbours("lld420-5s", "scaled"),
}


RECIPES = Registry[Recipe]("recipe")
for _name, _recipe in _BUILT_IN.items():
    RECIPES.register(_recipe, _name)


def find_recipes(wanted: Any, options: TrainOptions) -> dict[str, Recipe]:
    """Names, recipes or scikit-learn estimators, by name, reading another `encoder` or `as_published` if asked."""
    if isinstance(wanted, str) or not isinstance(wanted, list | tuple):
        wanted = as_names(wanted) if isinstance(wanted, str) else [wanted]
    recipes: dict[str, Recipe] = {}
    for name, recipe in map(_named, wanted or [DEFAULT]):
        recipe = recipe.with_encoder(encoder) if (encoder := options.get("encoder")) else recipe
        name += f" {len(recipes) + 1}" * (name in recipes)
        recipes[name] = recipe.as_published() if options.get("as_published") else recipe
    return recipes


def _named(wanted: Any) -> tuple[str, Recipe]:
    if isinstance(wanted, str):
        return wanted, RECIPES.find(wanted)
    if isinstance(wanted, Recipe):
        return wanted.name or type(wanted).__name__, wanted
    if hasattr(wanted, "fit") and not isinstance(wanted, type):
        return type(wanted).__name__, Estimator(wanted)
    raise ModelError(f"{wanted!r} is not a recipe.", "Give a name, a Recipe, or an estimator such as SVR().")
