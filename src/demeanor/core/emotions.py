"""The columns of how a voice sounds, in the order of every table and network."""

BASIC_EMOTIONS = ("anger", "disgust", "fear", "happiness", "sadness", "surprise")
EMOTIONS = (*BASIC_EMOTIONS, "neutral")
PROSODY = ("arousal", "speech_rate", "voiced_share", "pitch_hz", "pitch_low_hz", "pitch_high_hz")
