"""The screens. Each is data and the scripts that draw it, which are the report's own wherever it has that page."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from demeanor.core.conversation import Problem
from demeanor.core.errors import RecordingError
from demeanor.core.workbench import REVIEWS
from demeanor.report.analysis import SAMPLES, page_of, turn_data
from demeanor.report.page import FRONT_PAGE, Data, data_of, script, scripts_of
from demeanor.workbench.edits import rows_in
from demeanor.workbench.folder import EVALUATION, MODEL, RESULTS, SHARE, Folder
from demeanor.workbench.overview import overview, sheet_reading
from demeanor.workbench.survey import Survey

_PAGES = Path(__file__).with_name("pages")
_LANES = [script(name) for name in ("player", "strips", "labels", "timeline", "transcript")]


class Screen(NamedTuple):
    """While its `data` is empty, it only offers the job that would fill it."""

    title: str
    data: Callable[..., Data]
    scripts: list[Path]


def own(*names: str) -> list[Path]:
    return [_PAGES / (name if "." in name else f"{name}.js") for name in names]


def voices(folder: Folder) -> Data:
    survey = Survey(folder)
    cards = [card for name in survey.facts for card in survey.cards(name)]
    rated = list(sheet_reading(folder).rated.items())
    return (
        {"cards": cards, "rated": rated, "recordings": list(map(survey.media, survey.facts))} if cards else {}
    )


def recordings(folder: Folder) -> Data:
    """The report's index. A report on one recording has none, so then this is that recording's screen."""
    index = data_of(folder.own / RESULTS / FRONT_PAGE)
    for each in index.get("recordings", ()):
        each["page"] = each["page"] and _link(each["id"])
    return index if "id" not in index else {"instead": _link(index["id"])}


def recording(folder: Folder, id: str) -> Data:
    """The report's page, with today's turns. What was worked out from other turns is left out."""
    survey, results = Survey(folder), folder.own / RESULTS
    found, problems = survey.found(id), []
    page = data_of(results / page_of(id)) or data_of(results / FRONT_PAGE)
    page = page if page.get("id") == id else {"scales": [], "notes": []}
    try:
        speakers = survey.edited(id)
    except RecordingError as error:
        speakers, problems = found, [Problem.of(error, id)._asdict()]
    names, turns = sorted(speakers.turns.speakers), turn_data(speakers.turns)
    if [row["speaker"] for row in page.get("speakers", ())] != names or page["turns"] != turns:
        page |= {"speakers": [{"speaker": name} for name in names], "turns": turns, "problems": problems}
        same = {(names[place], start) for start, _, place, _ in turns}
        labels = [
            row for row in page.get("turn_codes", ()) if (row["speaker"], round(row["start"], 2)) in same
        ]
        page |= {"changed": True, "codes": [], "pairs": [], "turn_codes": labels, "named": speakers.named}
    links = {"index": None, "samples": page.get("samples") and f"files/{RESULTS}/{SAMPLES}"}
    return page | survey.media(id) | links | {"recogniser": speakers.recogniser}


def evaluation(folder: Folder) -> Data:
    page = data_of(folder.own / EVALUATION / FRONT_PAGE)
    figures = [f"files/{EVALUATION}/{stem}" for stem in page.get("figures", ())]
    return page and page | {"figures": figures, "mistakes": folder.state("done-evaluate").get("mistakes", [])}


def review(folder: Folder) -> Data:
    given = rows_in(folder.path / REVIEWS, {})
    coders = sorted({*sheet_reading(folder).coders, *(row["coder"] for row in given)})
    return (cases := dict(folder.state("review"))) and cases | {"given": given, "coders": coders}


def takeaway(folder: Folder) -> Data:
    def files(pattern: str) -> list[str]:
        return sorted(path.relative_to(folder.own).as_posix() for path in folder.own.glob(pattern))

    methods = folder.own / EVALUATION / "methods.txt"
    return {
        "place": str(folder.own),
        "tables": {
            place: [name for kind in ("csv", "xlsx", "sav") for name in files(f"{place}/[!.]*.{kind}")]
            for place in (RESULTS, EVALUATION)
        },
        "figures": files(f"{EVALUATION}/figures/[!.]*"),
        "methods": folder.inside(methods).read_text(encoding="utf-8") if methods.exists() else None,
        "export": folder.settings.get("export", ""),
        "zips": {"model": MODEL, "share": SHARE},
    }


def _link(recording: str) -> str:
    return f"recording?{urlencode({'id': recording})}"


SCREENS = {
    "study": Screen("Study", overview, own("settings", "study")),
    "voices": Screen("Voices", voices, [script("player"), script("naming"), *own("voices")]),
    "recordings": Screen("Recordings", recordings, [*own("recordings"), *scripts_of("study")]),
    "recording": Screen("Recording", recording, [*own("correcting"), *scripts_of("recording")]),
    "evaluation": Screen(
        "Evaluation",
        evaluation,
        [script("player"), *own("disagreements"), *scripts_of("evaluation")],
    ),
    "review": Screen("Review", review, [*_LANES, *own("review")]),
    "takeaway": Screen("Take away", takeaway, own("takeaway")),
}
