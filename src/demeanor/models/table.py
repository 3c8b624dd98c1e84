"""Every recipe, by name."""

from dataclasses import replace

from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import ModelError
from demeanor.core.recipe import Recipe
from demeanor.models.blend import Blend
from demeanor.models.linear import Linear
from demeanor.models.neighbours import Neighbours
from demeanor.models.sequence import Reading, Recurrent, ReducedContext, SequenceRecipe
from demeanor.models.views import Pooled, Timing

DEFAULT = "auto"
_N = len(EMOTIONS)
_AUTO = Linear(
    (
        Pooled("tone", ("mean",)),
        Pooled("tone", ("spread",)),
        Pooled("tone", ("mean", "spread", "peak", "trend"), last=_N),
        Pooled("tone", ("mean", "spread", "peak", "trend"), last=_N, partner=True),
        Pooled("whisper", ("mean",)),
        Pooled("lld420-5s", ("mean",)),
        Pooled("words", ("mean",)),
        Timing(),
    )
)
_GRU = Recurrent(Reading("tone", relative=True))

RECIPES: dict[str, Recipe] = {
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


def find_recipe(name: str, *, encoder: str | None = None, published: bool = False) -> Recipe:
    """The named recipe, reading another `encoder` or `as_published` if asked."""
    if name not in RECIPES:
        raise ModelError(f"There is no recipe called {name!r}.", f"Choose from: {', '.join(RECIPES)}.")
    recipe = _with_encoder(RECIPES[name], encoder) if encoder else RECIPES[name]
    return as_published(recipe) if published else recipe


def as_published(recipe: Recipe) -> Recipe:
    """With the first paper's slow schedule, or the second paper's unbalanced references."""
    if isinstance(recipe, SequenceRecipe):
        return replace(recipe, schedule=recipe.paper_schedule)
    return replace(recipe, balanced=False) if isinstance(recipe, Neighbours) else recipe


def _with_encoder(recipe: Recipe, encoder: str) -> Recipe:
    """A recipe with one encoder swaps it; one that chooses among several gains it."""
    match recipe:
        case SequenceRecipe():
            return replace(recipe, reading=Reading(encoder))
        case Neighbours():
            return replace(recipe, encoder=encoder)
        case Blend():
            return Blend(tuple(_with_encoder(part, encoder) for part in recipe.recipes))
    assert isinstance(recipe, Linear)
    return Linear((Pooled(encoder), *(recipe.views if len(recipe.views) > 1 else ())))


def without_encoder(recipe: Recipe, encoder: str) -> Recipe:
    """A recipe that chooses among several encoders, with one less. Any other recipe is unchanged."""
    match recipe:
        case Blend():
            return Blend(tuple(without_encoder(part, encoder) for part in recipe.recipes))
        case Linear() if len(recipe.views) > 1:
            return Linear(tuple(view for view in recipe.views if encoder not in view.encoders))
    return recipe
