"""MELD: lines from a television series, one video clip each."""

from pathlib import Path

import pandas as pd

from demeanor.research.corpora.clips import below, clip_table, read_labels, split_named


def read_meld(labels: Path) -> pd.DataFrame:
    """Every split beside this one. Clip names restart in each, so a clip's folder must name its split."""
    folder = labels.parent
    files = sorted(file for file in folder.rglob("dia*_utt*.*") if file.suffix in (".mp4", ".wav", ".flac"))
    splits = []
    for file in below(folder, "*_sent_emo.csv", depth=2):
        name, table = file.name.partition("_")[0], read_labels(file, "Dialogue_ID")
        audio = {clip.stem: clip for clip in files if name in str(clip.parent.relative_to(folder)).lower()}
        stems = [f"dia{d}_utt{u}" for d, u in zip(table["Dialogue_ID"], table["Utterance_ID"], strict=True)]
        clips = {
            "path": [audio.get(stem, folder / name / f"{stem}.mp4") for stem in stems],
            "speaker": table["Speaker"],
            "split": split_named(name) or "",
            "emotion": table["Emotion"],
            "dialogue": [f"{name}-{dialogue}" for dialogue in table["Dialogue_ID"]],
            "turn": table.numbers("Utterance_ID"),
            "text": table["Utterance"],
        }
        splits.append(pd.DataFrame(clips))
    return clip_table("meld", pd.concat(splits, ignore_index=True))
