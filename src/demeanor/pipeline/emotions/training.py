"""Training an emotion network on corpora of labelled clips."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd

from demeanor.core.emotions import BASIC_EMOTIONS, EMOTIONS
from demeanor.core.errors import ModelError
from demeanor.core.schedule import Schedule
from demeanor.io.networks import Download, Network
from demeanor.io.outputs import check_writable, output_folder
from demeanor.pipeline.batch import AnyPath, Paths, as_paths
from demeanor.pipeline.cache import Cache
from demeanor.pipeline.emotions import provenance
from demeanor.pipeline.emotions.clips import ClipSpeech, calm_clips, clip_features, labelled_clips
from demeanor.pipeline.extras import require_torch
from demeanor.pipeline.workers import Workers


def train() -> None:
    pass
