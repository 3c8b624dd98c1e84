"""Time each job on one core, beside its peer where it has one."""

import argparse
import os
import pkgutil
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

# Libraries read these as they load, here and in child processes.
os.environ.update({f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")})

from benchmarks import jobs
from benchmarks.harness import Skipped, stitch
from benchmarks.tables import line, record
from demeanor.commands.demo import STUDY
from demeanor.core.errors import DemeanorError

JOBS = [module.name for module in pkgutil.iter_modules(jobs.__path__)]
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)} (default: all)")
    parser.add_argument(
        "--speech", type=Path, default=STUDY, help="a folder (default: the demo's synthetic speech)"
    )
    parser.add_argument("--write", action="store_true", help="put the figures in docs/performance.md")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"There is no job {min(unknown)!r}. Choose from {', '.join(JOBS)}.")

    with TemporaryDirectory() as scratch:
        os.environ["DEMEANOR_CACHE"] = str(Path(scratch, "cache"))
        try:
            speech = list(stitch(options.speech, Path(scratch)))
        except DemeanorError as error:
            parser.error(str(error))
        header = None
        for job in options.jobs or JOBS:
            try:
                for row in import_module(f"benchmarks.jobs.{job}").run(speech):
                    if header != row.HEADER:
                        print(f"\n{line(header := row.HEADER)}")
                    print(line(row.cells()), flush=True)
                    if options.write:
                        record(row, PAGE)
            except Skipped as reason:
                print(f"Skipped {job}: {reason}")


if __name__ == "__main__":
    main()
