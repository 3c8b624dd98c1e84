import os
import stat
import sys
import time

import media

import demeanor
from demeanor.io.cache import Cache


def test_the_cache_is_private_limited_and_clears_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("DEMEANOR_CACHE", str(tmp_path))
    (tmp_path / "thesis.txt").write_text("mine")
    cache = Cache.open()
    for age, key in enumerate("abc"):
        cache.data(key, lambda: "x" * 94)
        os.utime(cache.folder / f"{key}.json", (100 - age, 100 - age))
    cache.trim(used_before=time.time(), limit=250)
    assert [bool(cache.get(key)) for key in "abc"] == [True, True, False]
    assert sys.platform == "win32" or stat.S_IMODE(cache.folder.stat().st_mode) == 0o700
    assert demeanor.cache(clear=True).megabytes == 0
    assert (tmp_path / "thesis.txt").exists()


def test_results_inside_the_folder_of_recordings_are_not_recordings(tmp_path):
    media.write(tmp_path / "a.wma", media.speech(3), codec="wmav2")
    for _ in range(2):
        result = demeanor.analyze(tmp_path, out=tmp_path / "results", speakers=1)
    assert list((tmp_path / "results").rglob("*.flac"))
    assert result.speakers["recording"].tolist() == ["a"]
