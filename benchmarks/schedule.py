"""Cross-validate E-BP_4 with our schedule and with the paper's, on the same folds.

    python -m benchmarks.schedule RECORDINGS RATINGS [--speakers 1] [--folds 2]

Both read the frozen layers from the cache. The paper recomputes them, so its true time is longer still.
"""

import argparse
import time

import numpy as np

import demeanor
from demeanor.core.extras import require_torch
from demeanor.models.cross_validation import cross_validate
from demeanor.models.recipes import RECIPES
from demeanor.stats.folds import assign_folds
from demeanor.stats.metrics import correlation, weighted_accuracy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings")
    parser.add_argument("ratings")
    parser.add_argument("--speakers", type=int)
    parser.add_argument("--folds", type=int, default=5)
    options = parser.parse_args()
    require_torch(jobs=1)
    study = demeanor.load_study(options.recordings, options.ratings, speakers=options.speakers).encoded(
        ["er4"]
    )
    for name, recipe in (("ours", RECIPES["ebp4"]), ("paper", RECIPES["ebp4"].as_published())):
        start = time.process_time()
        result = cross_validate(recipe, study, assign_folds(study.groups, options.folds))
        seconds = time.process_time() - start
        accuracy = np.mean(
            [weighted_accuracy(*pair) for pair in zip(*(side.T for side in result.classes()), strict=True)]
        )
        fit = np.mean([correlation(*pair) for pair in zip(result.scores.T, study.means.T, strict=True)])
        print(
            f"{name}: {seconds:.0f} s of CPU, weighted accuracy {accuracy:.1%}, correlation {fit:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
