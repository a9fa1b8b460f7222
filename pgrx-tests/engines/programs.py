"""Engines that are too large for requirements.txt."""

import subprocess
from pathlib import Path

from harness.cluster import CHECKOUT


def installed(name: str) -> Path:
    """The folder that holds the engine's `bin`. The first call fetches it."""
    found = subprocess.run([CHECKOUT / "scripts/engine.sh", name], check=True, stdout=subprocess.PIPE, text=True)
    return Path(found.stdout.strip())
