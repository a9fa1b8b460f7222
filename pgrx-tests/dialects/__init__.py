"""What the checks that span every dialect share."""

from harness.database import Database


def listed(db: Database) -> list[str]:
    return db.column("SELECT dialect FROM profile_dialects()")
