"""Release 1.0.0, taken from this repository's history and installed apart."""

import subprocess
import sys
from pathlib import Path

RELEASE = "c1e999b"


def install_release(folder: Path) -> Path:
    """Its Python. A folder that holds it already is used as it is."""
    python = folder / ".venv/bin/python"
    if not python.exists():
        folder.mkdir(parents=True, exist_ok=True)
        source = subprocess.check_output(["git", "archive", RELEASE])
        subprocess.run(["tar", "-x", "-C", folder], input=source, check=True)
        subprocess.run([sys.executable, "-m", "venv", folder / ".venv"], check=True)
        install = ["-m", "pip", "install", "-q", "-c", ".ci/constraints.txt"]
        subprocess.run([python, *install, ".", "pytest", "psutil"], cwd=folder, check=True)
    return python
