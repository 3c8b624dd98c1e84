"""The colours of pages and plots: Okabe and Ito's, which colour-blind readers can tell apart."""

from demeanor.core.emotions import EMOTIONS

BLUE, VERMILION, GREY = "#0072B2", "#D55E00", "#8A9099"
EMOTION_COLOURS = dict(
    zip(EMOTIONS, (VERMILION, "#009E73", "#CC79A7", "#E69F00", BLUE, "#56B4E9", GREY), strict=True)
)
