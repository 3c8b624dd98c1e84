"""How soon each screen of the workbench is drawn in a large study: python -m benchmarks.workbench SCRATCH

The study is composed from the demo's synthetic speech, and kept in SCRATCH for the next run. It has 1,000 recordings
of 6 s, half of them rated, and a video of 2 hours with 2,400 transcribed turns.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

import av
import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.harness import audio_files, demeanor_command
from benchmarks.jobs.report import PAINTED, QUIET
from benchmarks.studies import write_ratings, write_recordings
from demeanor.commands.demo import STUDY
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples

_SCREENS = ("study", "voices", "recordings", "recording?id=long", "evaluation", "review", "takeaway")
# What to press on a screen, and how long until the page says that it is saved and has been drawn again.
_ACTIONS = {
    "voices": ("naming a voice", ".voice [aria-pressed=false]"),
    "recording?id=long": ("correcting a turn", ".correct | .editor [aria-pressed=false]"),
}
_SAVED = """async (buttons) => {
  const began = performance.now(), last = document.querySelector(".last").firstChild;
  for (const button of buttons.split("|")) document.querySelector(button).click();
  while (document.querySelector(".last").firstChild === last || document.querySelector(".editor")) {
    await new Promise(requestAnimationFrame);
  }
  return performance.now() - began;
}"""


def write_video(path: Path, samples: Floats, seconds: int) -> None:
    with av.open(path, "w") as file:
        picture = file.add_stream("libx264", rate=5, width=160, height=120, options={"preset": "ultrafast"})
        sound = file.add_stream("aac", rate=RATE, layout="mono", options={"aac_coder": "fast"})
        for second in range(seconds):
            block = samples.take(np.arange(RATE) + second * RATE, mode="wrap")
            frame = av.AudioFrame.from_ndarray(block[None], format="flt", layout="mono")
            frame.rate, frame.pts, image = RATE, second * RATE, np.full((120, 160, 3), second % 256, np.uint8)
            file.mux(
                sound.encode(frame)
                + [p for _ in range(5) for p in picture.encode(av.VideoFrame.from_ndarray(image))]
            )
        file.mux(sound.encode(None) + picture.encode(None))
    rows = [f"{at},{at + 3},{'AB'[at % 2]},{'these words are made up ' * 2}\n" for at in range(0, seconds, 3)]
    path.with_suffix(".csv").write_text("start,end,speaker,text\n" + "".join(rows))


def ask(address: str, values: object = None) -> Any:
    body = None if values is None else json.dumps(values).encode()
    return json.load(build_opener(ProxyHandler({})).open(address, body))


def timings(address: str) -> dict[str, tuple[float, float]]:
    """Wall seconds to the first frame, and the CPU seconds of the server and browser meanwhile; medians of three."""
    times: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def measure(name: str, wait: Callable[[], float]) -> None:
        before = _cpu_seconds()
        times[name].append(
            (wait() / 1000, sum(used - before.get(pid, 0) for pid, used in _cpu_seconds().items()))
        )

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        for screen in _SCREENS * 3:
            measure(screen, lambda screen=screen: tab.goto(address + screen) and tab.evaluate(PAINTED))
            if screen in _ACTIONS:
                measure(_ACTIONS[screen][0], partial(tab.evaluate, _SAVED, _ACTIONS[screen][1]))
    return {name: tuple(np.median(each, axis=0)) for name, each in times.items()}


def _cpu_seconds() -> dict[int, float]:
    """Of every process that was started from here but a job's, which run at a lower priority."""
    used, own = {}, psutil.Process()
    for child in own.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if child.nice() == own.nice():
                used[child.pid] = sum(child.cpu_times()[:2])
    return used


def main() -> None:
    folder = Path(sys.argv[1], "study")
    os.environ["DEMEANOR_CACHE"] = str(folder.with_name("cache"))
    if not folder.exists():
        samples = np.concatenate([read_samples(path) for path in audio_files(STUDY)])
        write_recordings(folder, samples, count=1000, seconds=6)
        write_ratings(folder / "ratings.csv", 500)
        roles = "".join(f"r{number},{name},{name}\n" for number in range(1000) for name in "AB")
        (folder / "roles.csv").write_text(f"recording,speaker,role\n{roles}")
        write_video(folder / "long.mp4", samples, 7200)
    with subprocess.Popen(
        demeanor_command("open", folder, "--no-browser"), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = next(found[0] for line in server.stdout or () if (found := re.search(r"http\S+", line)))
            for job, result in (("evaluate", "evaluation"), ("train", "model")):
                if not (folder / "demeanor-workbench" / result).exists():
                    ask(address + "start", {"job": job})
                    while (status := ask(address + "status")["job"])["state"] == "running":
                        time.sleep(1)
                    assert status["state"] == "done", status
            idle = timings(address)
            # With nothing cached, listening keeps every core busy.
            shutil.rmtree(folder.with_name("cache"))
            ask(address + "start", {"job": "listen"})
            time.sleep(10)
            busy = timings(address)
            assert ask(address + "status")["job"]["state"] == "running"
            began = time.perf_counter()
            ask(address + "stop", {})
            print(
                f"Stopping took {time.perf_counter() - began:.2f} s. Wall and CPU seconds, idle and during a job:"
            )
            for name in idle:
                print(name, *(f"{seconds:.2f}" for seconds in (*idle[name], *busy[name])), sep=" | ")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
