import os

import pytest


@pytest.fixture
def downloaded():
    """Call it with a `Download`. CI fetches the file; other machines skip unless they have it."""

    def need(download):
        if not download.path().exists() and not os.environ.get("CI"):
            pytest.skip(f"needs {download.repository}")
        download.fetch()

    return need
