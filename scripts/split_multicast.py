"""Copy Multi-CAST's clips.csv into a new folder, with the splits that the tone network was made with.

python scripts/split_multicast.py multicast multicast-split
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from demeanor.stats.folds import group_order

source, out = map(Path, sys.argv[1:])
clips = pd.read_csv(source / "clips.csv")
# Tales may be animated, so only retellers are calibrated on. The tales of three languages are held out whole.
clips["split"] = np.where(clips["file"].str.contains("nafsan|sanzhi|tabasaran"), "test", "train")
retelling = clips["kind"] == "SN"
place = group_order(clips.loc[retelling, "speaker"])
clips.loc[retelling, "split"] = np.select([place % 3 == 0, place % 6 == 1], ["test", "valid"], "train")
clips["file"] = [source.resolve() / file for file in clips["file"]]
out.mkdir(parents=True, exist_ok=True)
clips.to_csv(out / "clips.csv", index=False)
