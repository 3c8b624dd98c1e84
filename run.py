"""Set demeanor up in .venv, if that is not done yet, and run it.

python run.py demo      any demeanor command
python run.py test      the tests
"""

import hashlib
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin") / "python"


def install(extras: str) -> None:
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + extras.encode()).hexdigest()
    done = ENVIRONMENT / f"installed-{wanted[:12]}"
    if done.exists():
        return
    print("Installing demeanor into .venv. This happens once.", flush=True)
    if not (ENVIRONMENT / "pyvenv.cfg").exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--editable", f".{extras}"], cwd=ROOT):
        sys.exit(
            "The installation failed. Check the network, and run this again. If a package has no version for this "
            "Python, delete .venv and use one from 3.11 to 3.14."
        )
    done.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("demeanor needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    install("")
    return subprocess.call([PYTHON, "-m", "demeanor", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
