"""Small lake tables whose logs have each kind of file, and none that the newest snapshot does without."""

import base64
import string
import uuid
from datetime import date
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

import lake_tables as log
from samples.lakes import iceberg_table

ROWS = pa.table(
    {
        "id": [1, 2, 3, 4],
        "name": ["a", None, "déjà vu", "b"],
        "day": [date(2024, 2, 29)] * 4,
        "at": [{"x": 0.5, "tags": ["t"]}, None] * 2,
    }
)
_Z85 = str.maketrans(
    string.digits + string.ascii_uppercase + string.ascii_lowercase + "!#$%&()*+-;<=>?@^_`{|}~",
    string.digits + string.ascii_lowercase + string.ascii_uppercase + ".-:+=^!/*?&<>()[]{}@%$#",
)


def _z85(data: bytes) -> str:
    return base64.b85encode(data, pad=True).decode().translate(_Z85)


def delta(root: Path) -> None:
    """A checkpoint, a commit that restates the schema, a deletion vector in a file, and one inline."""
    for _ in range(2):
        write_deltalake(root, ROWS, mode="append", partition_by=["day"])
    DeltaTable(root).create_checkpoint()
    added, (schema,), earlier = log.actions(root, "add"), log.actions(root, "metaData"), log.commits(root)
    log.commit(root, log.protocol("deletionVectors"), {"metaData": schema})
    name, framed = uuid.UUID(int=7), log.vector([1, 2])
    (root / f"deletion_vector_{name}.bin").write_bytes(b"\x01" + framed)
    places = [("u", name.bytes, {"offset": 1}), ("i", framed[4:-4], {})]
    for action, (kind, text, more) in zip(added, places, strict=True):
        vector = {"storageType": kind, "pathOrInlineDv": _z85(text), "sizeInBytes": len(framed) - 8, "cardinality": 2}
        log.commit(root, {"remove": action}, {"add": action | {"deletionVector": vector | more}})
    for unused in *earlier, *root.glob("_delta_log/*.crc"), root / "_delta_log/_last_checkpoint":
        unused.unlink()


def iceberg(root: Path) -> None:
    """A metadata file, its list of manifests, and a manifest each for data, position deletes and equality deletes."""
    table = iceberg_table(root, ROWS.schema, **{"write.avro.compression-codec": "null"})
    with table.update_spec() as spec:
        spec.add_identity("day")
    table.append(ROWS)
    (task,) = table.scan().plan_files()
    log.delete_positions(table, task.file.file_path, [1], task.file.partition[0])
    log.delete_keys(table, pa.table({"id": [3]}), task.file.partition[0])
    current = {Path(table.metadata_location).name, Path(table.snapshots()[-1].manifest_list).name}
    for file in *root.glob("metadata/*.json"), *root.glob("metadata/snap-*"):
        if file.name not in current:
            file.unlink()
