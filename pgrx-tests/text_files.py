"""Writes text files and profiles them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calls import Columns, figures, wording
from harness.database import Database

PIECE_BYTES = 256 << 10
_CALL = "SELECT * FROM profile_source(%s, %s, %s)"

# One file's content, or several by their relative paths.
Content = str | bytes | Mapping[str, str | bytes]


@dataclass
class TextFiles:
    db: Database
    folder: Path
    format: str
    _calls: int = 0

    def profile(self, content: Content, **options: object) -> Columns:
        return {row["column_name"]: row for row in self.db.rows(_CALL, self._write(content), self.format, options)}

    def types(self, content: Content, **options: object) -> dict[str, Any]:
        return figures(self.profile(content, **options), "logical_type")

    def summary(self, content: Content, **options: object) -> dict[str, Any]:
        return figures(self.profile(content, **options), "logical_type", "max_length", "null_count", "row_count")

    def refusal(self, content: Content, **options: object) -> str:
        """The SQLSTATE and all that the user is told, with paths made relative."""
        source = self._write(content)
        error = self.db.fails(_CALL, source, self.format, options)
        return f"{error.sqlstate} {wording(error)}".replace(f"{source}/", "")

    def _write(self, content: Content) -> Path:
        self._calls += 1
        source = self.folder / f"{self.format}{self._calls}"
        for name, data in ({"data": content} if isinstance(content, str | bytes) else content).items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return source
