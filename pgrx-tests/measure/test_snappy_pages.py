"""Snappy pages that are decompressed two at a time give what the same rows give without compression."""

import random

import pyarrow.parquet as pq
import pytest

from calls import profile, refusal
from samples.files import write

PAGES = {"data_page_size": 30_000, "dictionary_pagesize_limit": 40_000, "write_page_checksum": True}


def rows(dice):
    texts = [dice.choice([None, "é" * dice.randrange(9) + f"user{dice.randrange(10**6)}@host"]) for _ in range(20_000)]
    texts[dice.randrange(len(texts))] = 'the "longest" ' * dice.randrange(3, 9)
    return {"flat": texts, "listed": [texts[at : at + at % 3] for at in range(len(texts))]}


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_the_longest_value_is_found_on_any_page(db, folder, version):
    for seed in range(12):
        columns, options = rows(random.Random(seed)), PAGES | {"data_page_version": version, "use_dictionary": seed < 8}
        snappy, plain = (write(folder / name, columns, compression=name, **options) for name in ("snappy", "none"))
        found = profile(db, snappy)
        assert found == profile(db, plain), seed
        assert found["flat"]["max_length"] == max(len(text.encode()) for text in columns["flat"] if text)


def test_damage_on_a_page_that_was_begun_early_is_told(db, folder):
    file = write(folder / "f.parquet", rows(random.Random(0)), compression="snappy", use_dictionary=False, **PAGES)
    sound, chunk = file.read_bytes(), pq.read_metadata(file).row_group(0).column(0)
    for tenth in range(1, 10):
        at = chunk.data_page_offset + chunk.total_compressed_size * tenth // 10
        file.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        error = refusal(db, file)
        assert (error.sqlstate, 'column "flat"' in error.message_primary) == ("22P04", True)
