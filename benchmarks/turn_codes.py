"""Codes on turns: `python -m benchmarks.turn_codes JOB DATA WORK [ARGUMENT]`.

`emotions` learns the acted emotion of each turn, in conversations COMPOSED from CREMA-D's validation actors.
`spoken` learns AnnoMI's labels from the SYNTHETIC sound that `benchmarks.speak` left in WORK, and from its text.
`scale` times a SYNTHETIC study of that many turns. Sound is diarized, and each coder's times are a little off.
"""

import os
import resource
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import demeanor
from benchmarks.conversations import in_a_room, read_clips, take_turns
from benchmarks.kaldi import write_wav

_JITTER, _TURNS_EACH = 0.3, 200
_SHOWN = ["code", "n", "kappa", "kappa_low", "kappa_high", "verdict"]
rng = np.random.default_rng(0)


def emotions(data: Path, work: Path) -> None:
    """Each of the nine talks with an actor of the training split, who is not coded."""
    clips, rows = pd.read_csv(data / "crema-d/clips.csv", dtype=str), []
    casts = (clips[clips["split"] == split].groupby("speaker") for split in ("valid", "train"))
    for (actor, own), (_, partner) in zip(*casts, strict=False):
        pair = [
            [
                clip
                for row in each.to_dict("records")
                for clip in read_clips(data / "crema-d" / row["file"], row)
            ]
            for each in (own, partner)
        ]
        samples, truth = in_a_room(script := take_turns(pair, rng, rounds=36), rng)
        write_wav(work / f"c{actor}.wav", samples)
        moods = [said[0].row["emotion"] for who, said in script if who == actor]
        spans = truth.of(actor).bridged(0.25)
        rows += [(f"c{actor}", "coded", *span, mood) for span, mood in zip(spans, moods, strict=True)]
    _from_sound(work, pd.DataFrame(rows, columns=["recording", "speaker", "start", "end", "emotion"]))


def spoken(data: Path, work: Path, recogniser: str = "small") -> None:
    coded, sheets = pd.read_csv(data / "annomi/turn_codes.csv"), []
    for file in sorted((work / "turns").glob("*.csv")):
        said, typed = pd.read_csv(file), pd.read_csv(data / "annomi/sessions" / file.name)
        times = typed.loc[said["row"], ["speaker", "start", "end"]].assign(
            times=said[["start", "end"]].values.tolist()
        )
        own = coded[coded["recording"] == file.stem].merge(times.drop_duplicates(["speaker", "start", "end"]))
        own[["start", "end"]] = own.pop("times").tolist()
        sheets.append(own)
    sheet = pd.concat(sheets, ignore_index=True)
    print(demeanor.evaluate(work / "turns", sheet, no_audio=True).evaluation[_SHOWN])
    _from_sound(work / "recordings", sheet, transcribe=recogniser)


def scale(data: Path, work: Path, n_turns: str = "200000") -> None:
    """Each turn is two words of AnnoMI's, under its speaker's label."""
    coded = pd.read_csv(data / "annomi/turn_codes.csv").drop_duplicates(["recording", "speaker", "start"])
    texts = pd.concat(
        {f.stem: pd.read_csv(f) for f in (data / "annomi/sessions").glob("*.csv")}, names=["recording"]
    )
    pool, sheets = coded.merge(texts.reset_index("recording")), []
    for number in range(int(n_turns) // _TURNS_EACH):
        turns = pool.sample(_TURNS_EACH, random_state=rng).assign(recording=f"s{number}")
        turns = turns.assign(start=3.0 * np.arange(_TURNS_EACH), end=3.0 * np.arange(_TURNS_EACH) + 2.5)
        turns["text"] = turns["text"].str.split().str[-2:].str.join(" ")
        turns[["speaker", "start", "end", "text"]].to_csv(work / f"s{number}.csv", index=False)
        sheets.append(turns.drop(columns=["group", "rater", "text"]))
    os.environ["DEMEANOR_CACHE"], start = str(work / ".cache"), sum(os.times()[:4])
    print(demeanor.evaluate(work, pd.concat(sheets), no_audio=True, jobs=1).evaluation[_SHOWN])
    mebibytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{n_turns} turns: {sum(os.times()[:4]) - start:.0f} s of CPU, {mebibytes} MiB")


def _from_sound(folder: Path, sheet: pd.DataFrame, **options: str) -> None:
    """Each voice is named by its three longest turns, as a listener would name it."""
    turns = sheet.drop_duplicates(["recording", "speaker", "start"]).eval("length = end - start")
    roles = [
        (
            recording,
            "",
            role,
            " ".join(f"{t.start:.2f}s-{t.end:.2f}s" for t in own.nlargest(3, "length").itertuples()),
        )
        for (recording, role), own in turns.groupby(["recording", "speaker"])
    ]
    pd.DataFrame(roles, columns=["recording", "speaker", "role", "stretches"]).to_csv(
        folder / "roles.csv", index=False
    )
    times = sheet[["start", "end"]] + rng.uniform(-_JITTER, _JITTER, (len(sheet), 2))
    sheet[["start", "end"]] = np.sort(times.clip(0)).round(2)
    result = demeanor.evaluate(folder, sheet, speakers=2, uncoded="skip", jobs=1, **options)
    print(result.evaluation[_SHOWN], result.problems.to_string(), sep="\n")


def main(job: str, data: str, work: str, *arguments: str) -> None:
    Path(work).mkdir(exist_ok=True)
    {"emotions": emotions, "spoken": spoken, "scale": scale}[job](Path(data), Path(work), *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
