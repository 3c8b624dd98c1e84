"""Does the moment that raised a score most overlap the burst that was planted?

    demeanor compose CORPUS --out STUDY --codes burst --couples 6 --sessions 6
    python -m benchmarks.burst STUDY

Each couple is scored by the default recipe, trained on the other couples.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from demeanor.commands.validation import prepare
from demeanor.models.recipes import DEFAULT, RECIPES
from demeanor.report.moments import telling_moments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", type=Path)
    folder = parser.parse_args().study
    rated = folder / "recordings", folder / "ratings.csv"
    study, recipes = prepare(*rated, {DEFAULT: RECIPES[DEFAULT]}, {"codes": ["burst"], "jobs": 1})
    planted = pd.read_csv(folder / "planted.csv").query("emotion != 'neutral'")
    bursts = {(row.recording, row.speaker): (row.start, row.end) for row in planted.itertuples()}
    hits = []
    for group in np.unique(study.groups):
        model = recipes[DEFAULT].fit(study[study.groups != group])
        for subject in study[study.groups == group].subjects:
            if burst := bursts.get((subject.conversation.id, subject.speaker)):
                course = model.course(subject)
                raised, _ = telling_moments(course.start, course.end, course.values[:, 0])
                hits.append([m.start < burst[1] and m.end > burst[0] for m in raised] or [False])
    first, listed = sum(hit[0] for hit in hits), sum(map(any, hits))
    print(f"Of {len(hits)} composed bursts, the top moment overlaps {first} ({first / len(hits):.0%}),")
    print(f"and one of the top three overlaps {listed} ({listed / len(hits):.0%}).")


if __name__ == "__main__":
    main()
