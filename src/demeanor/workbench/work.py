"""The long jobs. Each calls the commands with no options, so that they read the study as the command line does."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import demeanor
from demeanor.core.errors import DemeanorError, StudyError
from demeanor.report.page import Data, records
from demeanor.study.sheet import Sheet
from demeanor.workbench.doubts import least_sure
from demeanor.workbench.folder import EVALUATION, MODEL, RESULTS, SHARE, Folder
from demeanor.workbench.survey import take_survey

_MOST_MISTAKES = 100


def listen(folder: Folder) -> Data:
    """Find the voices, analyse every recording with the model if there is one, and look for problems."""
    ratings = None
    # The study's screen says what is wrong with a sheet, which need not hold up the listening.
    with suppress(DemeanorError):
        ratings = Sheet(_sheet(folder), folder.options).read(folder.batch.ids)
    take_survey(folder, ratings.attributes if ratings else None)
    analysis = demeanor.analyze(folder.path, out=folder.own / RESULTS, model=folder.model)
    shutil.rmtree(folder.state_folder / "audio", ignore_errors=True)
    if model := folder.model:
        folder.save_state("review", least_sure(folder, model, analysis, ratings))
    problems = records(demeanor.check(folder.path, folder.sheet if ratings else None))
    problems += [each for each in records(analysis.problems) if each not in problems]
    return {"problems": problems, "notes": records(analysis.notes)}


def evaluate(folder: Folder) -> Data:
    """The page has only counts of labels, so some of each kind of mistake are kept here, the surest first."""
    cases = demeanor.evaluate(folder.path, _sheet(folder), out=folder.own / EVALUATION).predictions
    if "label" not in cases:
        return {}
    wrong = cases[cases["label"].notna() & (cases["label"] != cases["predicted"])].sort_values(
        "probability", ascending=False
    )
    return {"mistakes": records(wrong.groupby(["code", "label", "predicted"]).head(_MOST_MISTAKES))}


def train(folder: Folder) -> Data:
    return {"notes": records(demeanor.train(folder.path, _sheet(folder), out=folder.own / MODEL).notes)}


def share(folder: Folder) -> Data:
    out = folder.own / SHARE
    demeanor.analyze(folder.path, out=out / RESULTS, model=folder.model, share=True)
    if folder.progress_of("evaluate") != "none":
        demeanor.evaluate(folder.path, _sheet(folder), out=out / EVALUATION, share=True)
    return {}


def download(folder: Folder) -> Data:
    demeanor.download(transcribe=folder.options.get("transcribe"))
    return {}


Step = Callable[[Folder], Data]
JOBS: dict[str, tuple[Step, ...]] = {
    "listen": (listen,),
    "evaluate": (evaluate, listen),
    "train": (train, listen),
    "share": (share,),
    "download": (download, listen),
}


def _sheet(folder: Folder) -> Path:
    if folder.sheet is None:
        raise StudyError(
            "There are no ratings.", "Put your sheet in the study's folder, and choose it as --ratings."
        )
    return folder.sheet
