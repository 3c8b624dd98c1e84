"""Time each job beside its peer, on one core, and print the ratios."""

import argparse
import os
import pkgutil
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.table import Table

# Libraries read these as they load, here and in child processes.
os.environ.update({f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")})

from benchmarks import jobs
from benchmarks.harness import Comparison, Skipped, stitch
from demeanor.core.errors import DemeanorError
from demeanor.core.progress import progress

JOBS = [module.name for module in pkgutil.iter_modules(jobs.__path__)]
DEMO_AUDIO = Path(__file__).parents[1] / "src" / "demeanor" / "demo_study"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)} (default: all)")
    parser.add_argument("--speech", type=Path, default=DEMO_AUDIO, help="a folder (default: the demo audio)")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"There is no job {min(unknown)!r}. Choose from {', '.join(JOBS)}.")

    table = Table("job", "input", "peer", "ours (s)", "peer (s)", "speed", "ours / peer (MiB)", box=None)
    table.caption = "CPU time on one core" + (", on synthetic speech" if options.speech == DEMO_AUDIO else "")
    with TemporaryDirectory() as scratch:
        try:
            speech = list(stitch(options.speech, Path(scratch)))
        except DemeanorError as error:
            parser.error(str(error))
        for job in progress(options.jobs or JOBS, "Timing"):
            try:
                for comparison in import_module(f"benchmarks.jobs.{job}").run(speech):
                    table.add_row(*cells(comparison))
            except Skipped as reason:
                print(f"Skipped {job}: {reason}")
    Console(width=130).print(table)


def cells(comparison: Comparison) -> list[str]:
    *names, (ours, our_peak), (theirs, their_peak) = comparison
    memory = f"{our_peak:.0f} / {their_peak:.0f}" if our_peak and their_peak else ""
    return [*map(str, names), f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}×", memory]


if __name__ == "__main__":
    main()
