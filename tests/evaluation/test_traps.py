"""Simulated ratings that follow no behaviour must not be trusted, and those that do must be."""

import numpy as np
import pandas as pd
import pytest

import demeanor

SEEDS = 20
TRUSTED = ["as good as a coder", "useful with checking"]


def standard(values):
    values = np.asarray(values, float)
    return (values - values.mean()) / values.std()


def of_each(labels, rng):
    index = pd.factorize(labels)[0]
    return rng.normal(size=index.max() + 1)[index]


TRAPS = {
    "role": lambda t, _: t.speaker == "wife",
    "microphone": lambda t, _: t.muffled,
    "length": lambda t, _: t.seconds,
    "person": lambda t, rng: of_each(t.actor, rng),
    "couple": lambda t, rng: of_each(t.couple, rng),
    "gain": lambda t, _: t.gain_db,
    "echo": lambda t, _: t.echoing,
    "noise": lambda t, _: t.noisy,
    "long or short": lambda t, _: t.seconds > t.seconds.median(),
    "role and microphone": lambda t, _: standard(t.muffled) + standard(t.speaker == "wife"),
}
REAL = {
    "anger": lambda t, _: t.anger,
    "anger and role": lambda t, _: standard(t.anger) + standard(t.speaker == "wife"),
    "withdrawal": lambda t, _: -t.talk,
}


def sheet(truth, causes, seeds, **columns):
    """Three coders, and a code for each cause and seed."""
    rows = (
        truth[["recording", "speaker"]]
        .assign(**columns)
        .merge(pd.Series(["R1", "R2", "R3"], name="rater"), how="cross")
    )
    codes = {}
    for name, cause in causes.items():
        for seed in range(seeds):
            rng = np.random.default_rng(seed)
            level = 1.5 * standard(cause(truth, rng)) + rng.normal(0, 0.5, len(truth))
            codes[f"{name} {'x' * (seed + 1)}"] = (
                20 + level.repeat(3) + rng.normal(0, 0.8, len(rows))
            ).round(2)
    return rows.join(pd.DataFrame(codes))


def trust(folder, ratings, **options):
    codes = [name for name in ratings if name.endswith("x") and name != "sex"]
    study = demeanor.load_study(folder, ratings, codes=codes, **options)
    figures = demeanor.evaluate(study).evaluation
    return figures.assign(cause=figures["code"].str.rstrip("x "), trusted=figures["verdict"].isin(TRUSTED))


def test_no_trap_is_trusted_more_than_once_in_twenty_and_real_codes_are(composed):
    folder, truth = composed
    figures = trust(folder, sheet(truth, TRAPS | REAL, SEEDS, FamID=truth["couple"] + 100))
    counts = figures.groupby("cause")["trusted"].sum()
    assert counts[list(TRAPS)].max() <= 1, counts
    assert counts[list(REAL)].min() >= 18, counts
    fooled = figures[figures["cause"] == "role"].iloc[0]
    assert fooled["correlation"] > 0.6 and "allowing for the role" in fooled["reason"]


def test_people_who_recur_are_found_by_voice_and_can_be_overruled(composed, tmp_path):
    folder, truth = composed
    ratings = sheet(truth, {"person": TRAPS["person"]}, SEEDS)
    assert trust(folder, ratings)["trusted"].sum() <= 1
    found = demeanor.load_study(folder, ratings)
    couples = truth.set_index("recording")["couple"].to_dict()
    assert (found.links["recording"].map(couples) == found.links["other_recording"].map(couples)).mean() > 0.9
    found.links[:1].to_csv(tmp_path / "links.csv", index=False)
    for links, groups in [(tmp_path / "links.csv", 59), ("none", 60)]:
        assert len(set(demeanor.load_study(folder, ratings, links=links).groups)) == groups


def test_talk_time_counts_only_when_asked(composed):
    folder, truth = composed
    study = demeanor.load_study(
        folder, sheet(truth, {"talk": lambda t, _: t.talk * t.seconds}, 1, group=truth["couple"])
    )
    free, held = (demeanor.evaluate(study, confounds=names) for names in (None, "talk_time"))
    assert free.confounds.set_index("confound").loc["talk_time", "explains"] > 0.5
    assert held.evaluation["adjusted"].item() < free.evaluation["adjusted"].item() - 0.2
    with pytest.raises(demeanor.DemeanorError, match="cannot be a confound"):
        demeanor.evaluate(study, confounds="mood")
