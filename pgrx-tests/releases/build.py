"""Release 0.1.0, built from its commit."""

import io
import os
import subprocess
import tarfile
from pathlib import Path

from harness.cluster import CHECKOUT

COMMIT = "07eeb61"


def built_release() -> Path:
    """Its checkout, which is kept in the target folder."""
    folder = Path(os.environ.get("CARGO_TARGET_DIR", CHECKOUT / "target"), COMMIT)
    if not (folder / "target/release/libschema_profile.so").exists():
        archive = subprocess.run(["git", "archive", COMMIT], cwd=CHECKOUT, check=True, capture_output=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        subprocess.run(
            [folder / "scripts/cargo.sh", "build", "--release"], env=os.environ | own_target(folder), check=True
        )
    return folder


def own_target(checkout: Path) -> dict[str, str]:
    """The environment in which a checkout's scripts use its own build."""
    return {"CARGO_TARGET_DIR": str(checkout / "target")}
