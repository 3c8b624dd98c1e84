"""How often coupling is found in simulated conversations, with and without any planted.

Run `python -m benchmarks.coupling`.
"""

import numpy as np

from demeanor.stats.coupling import coupling
from tests.moods import simulate

PAIRS = 1000
# Minutes, pull and drift.
SETTINGS = [(10, 0, 0), (10, 0, 2), (30, 0, 0), (10, 0.5, 0), (10, 1, 0)]


def main() -> None:
    rng = np.random.default_rng(2)
    print("minutes  pull  drift  second follows  first follows  either")
    for minutes, pull, drift in SETTINGS:
        pairs = [coupling(*simulate(rng, minutes=minutes, pull=pull, drift=drift)) for _ in range(PAIRS)]
        found = np.array([[each.follows == "yes" for each in pair] for pair in pairs])
        first, second = found.mean(axis=0)
        print(f"{minutes:7} {pull:5} {drift:6} {second:15.1%} {first:14.1%} {found.any(axis=1).mean():7.1%}")


if __name__ == "__main__":
    main()
