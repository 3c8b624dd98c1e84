"""The emotion classes, in the order of every table and network."""

BASIC_EMOTIONS = ("anger", "disgust", "fear", "happiness", "sadness", "surprise")
EMOTIONS = (*BASIC_EMOTIONS, "neutral")
