"""MSP-Podcast: stretches of podcasts, with each listener's primary emotion."""

from pathlib import Path

import pandas as pd

from demeanor.core.emotions import EMOTIONS
from demeanor.core.errors import StudyError
from demeanor.research.corpora.clips import below, clip_table, emotion_named, read_labels, shares, split_named

_CLASSES = {"A": "anger", "S": "sadness", "H": "happiness", "U": "surprise", "F": "fear", "D": "disgust"}
_CLASSES |= {"C": "contempt", "N": "neutral", "O": "other", "X": ""}


def read_podcast(consensus: Path) -> pd.DataFrame:
    """A clip whose speaker is unknown counts as a speaker of its own."""
    table = read_labels(consensus, "FileName")
    names, root = table["FileName"], consensus.resolve().parents[1]
    audio = [*below(root, "Audio*/", depth=1), root / "Audios"][0]
    speakers = zip(table["SpkrID"], names, strict=True)
    clips = {
        "path": [audio / name for name in names],
        "speaker": [
            f"unknown-{Path(name).stem}" if who.lower() == "unknown" else who for who, name in speakers
        ],
        "split": [split_named(label) or "" for label in table["Split_Set"]],
        "emotion": [_CLASSES.get(label, label) for label in table["EmoClass"]],
        "sex": [sex.lower().replace("unknown", "") for sex in table["Gender"]],
    }
    detailed = consensus.with_name("labels_detailed.csv")
    votes = _votes(detailed).reindex(names).reset_index(drop=True) if detailed.is_file() else pd.DataFrame()
    return clip_table("msp-podcast", pd.DataFrame(clips), shares(votes))


def _votes(path: Path) -> pd.DataFrame:
    """Votes by file and class, from details that read `listener; primary emotion; …`."""
    try:
        # With millions of rows, this file is beyond the limit for tables that people write.
        details = pd.read_csv(path, usecols=["FileName", "EmoDetail"], dtype=str, encoding_errors="replace")
    except ValueError as error:
        raise StudyError(f"{path.name} cannot be read: {error}.", "Unpack it again, or remove it.") from error
    chosen = details["EmoDetail"].str.extract(r";\s*(\w*)", expand=False).fillna("").map(emotion_named)
    votes = details[["FileName"]].assign(chosen=chosen.where(chosen.isin(EMOTIONS), "other"))
    return votes.value_counts().unstack(fill_value=0).reindex(columns=[*EMOTIONS, "other"], fill_value=0)
