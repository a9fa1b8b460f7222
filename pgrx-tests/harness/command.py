"""The `schema-profile` of the last release build."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from harness.cluster import CHECKOUT

PROGRAM = Path(os.environ.get("CARGO_TARGET_DIR", CHECKOUT / "target")).resolve() / "release/schema-profile"


def run(*arguments: object, status: int = 0, **settings: Any) -> subprocess.CompletedProcess[str]:
    """Asserts the exit status. `settings` are those of `subprocess.run`."""
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | settings
    done = subprocess.run([PROGRAM, *map(str, arguments)], text=True, **settings)
    assert done.returncode == status, done.stderr
    return done


def output(*arguments: object, **settings: Any) -> str:
    return run(*arguments, **settings).stdout


def rows(*arguments: object, **settings: Any) -> Any:
    return json.loads(output(*arguments, "--json", **settings))


def error(*arguments: object, **settings: Any) -> str:
    """Standard error of a call that fails, and prints no result."""
    done = run(*arguments, status=2, **settings)
    assert not done.stdout
    return done.stderr
