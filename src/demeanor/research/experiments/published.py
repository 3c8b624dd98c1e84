"""The papers' own figures: accuracy in percent on their own corpora, by code."""

from collections.abc import Sequence

MEAN = "mean of codes"
_P1_CODES = ("acceptance", "blame", "positivity", "negativity", "sadness")
_P2_CODES = ("acceptance", "blame", "negativity", "positivity")


def _row(codes: Sequence[str], *figures: float) -> dict[str, float]:
    return dict(zip((*codes, MEAN), figures, strict=True))


EMOTIONS = {
    "anger": 61.2,
    "disgust": 64.9,
    "fear": 57.0,
    "happiness": 63.1,
    "sadness": 62.5,
    "surprise": 56.2,
}
BBP = _row(_P1_CODES, 61.07, 63.21, 59.64, 59.29, 58.93, 60.43)
EBP = (
    _row(_P1_CODES, 62.86, 62.50, 57.86, 60.00, 51.07, 58.86),
    _row(_P1_CODES, 64.29, 62.86, 60.00, 61.07, 50.71, 59.79),
    _row(_P1_CODES, 61.79, 63.93, 62.86, 63.57, 51.79, 60.79),
    _row(_P1_CODES, 66.07, 69.29, 65.36, 69.29, 55.00, 65.00),
    _row(_P1_CODES, 72.50, 71.79, 65.36, 76.07, 59.29, 69.00),
)
# With half of the emotion data, the paper gives only each code's best layer.
EBP_HALF = {
    1: {"sadness": 56.07},
    2: {"acceptance": 72.86, "blame": 71.07},
    3: {"positivity": 64.64, "negativity": 71.43},
    4: {"negativity": 71.43},
}
REDUCED = (
    _row(_P1_CODES, 65.00, 70.00, 58.92, 67.50, 55.71, 63.43),
    _row(_P1_CODES, 65.00, 69.64, 56.79, 66.07, 56.07, 62.71),
    _row(_P1_CODES, 63.57, 69.64, 60.71, 66.42, 56.43, 63.36),
    _row(_P1_CODES, 68.21, 73.21, 63.21, 71.43, 55.71, 66.36),
    _row(_P1_CODES, 66.43, 72.86, 62.50, 71.79, 54.29, 65.57),
)
RAW = _row(_P2_CODES, 57.50, 55.00, 63.93, 51.07, 56.88)
FILMS_20 = _row(_P2_CODES, 66.43, 61.07, 63.93, 65.00, 64.11)
FILMS_5 = _row(_P2_CODES, 68.57, 71.78, 69.64, 66.43, 69.11)
IN_DOMAIN_ACCEPTANCE = 69.29
MATCHING_GENRES = 90.0
