"""How soon each screen of the workbench is drawn in a large study: python -m benchmarks.workbench SCRATCH

The study is composed from the demo's synthetic speech, and kept in SCRATCH for the next run. It has 1,000 recordings
of 6 s, half of them rated, and a video of 2 hours with 2,400 transcribed turns.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

import av
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.harness import audio_files, demeanor_command
from benchmarks.jobs.report import PAINTED, QUIET
from benchmarks.studies import write_ratings, write_recordings
from demeanor.commands.demo import STUDY
from demeanor.core.arrays import Floats
from demeanor.core.signal import RATE
from demeanor.io.audio import read_samples

_SCREENS = ("study", "voices", "recordings", "recording?id=long", "evaluation", "review", "takeaway")
_CORRECTED = """async () => {
  const line = () => document.querySelector(".transcript strong").textContent, was = line(), began = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: was === "A" ? "2" : "1", bubbles: true }));
  while (line() === was) await new Promise(requestAnimationFrame);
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


def timings(address: str) -> dict[str, float]:
    """Wall seconds from asking to the first frame; the median of three."""
    times: dict[str, list[float]] = {name: [] for name in (*_SCREENS, "correcting a turn")}
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        for screen in _SCREENS * 3:
            tab.goto(address + screen)
            times[screen].append(tab.evaluate(PAINTED))
            if "long" in screen:
                times["correcting a turn"].append(tab.evaluate(_CORRECTED))
    return {name: statistics.median(each) / 1000 for name, each in times.items()}


def main() -> None:
    folder = Path(sys.argv[1], "study")
    os.environ["DEMEANOR_CACHE"] = str(folder.with_name("cache"))
    if not folder.exists():
        samples = np.concatenate([read_samples(path) for path in audio_files(STUDY)])
        write_recordings(folder, samples, count=1000, seconds=6)
        write_ratings(folder / "ratings.csv", 500)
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
                f"Stopping took {time.perf_counter() - began:.2f} s\n\n| Screen | Idle, s | During a job, s |"
            )
            print(*(f"| {name} | {idle[name]:.2f} | {busy[name]:.2f} |" for name in idle), sep="\n")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
