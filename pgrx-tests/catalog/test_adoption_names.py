"""Names in base64: their spellings, their encodings, and rows that are not what they should be."""

from base64 import b64encode

import pytest

import legacy
from calls import base64, ddl, save
from legacy import flow
from samples.small import write

NAMED = "SELECT profile_id FROM v_sql_profile_table WHERE profile_name = %s ORDER BY 1"
STORED_NAME = "SELECT profile_name FROM t_sql_profile_table WHERE profile_id = %s"


def spellings(db, name):
    """As Java's basic encoder, its MIME encoder, Commons Codec's chunked one, and PostgreSQL write it."""
    line = base64(name)
    mime = "\r\n".join(line[start : start + 76] for start in range(0, len(line), 76))
    return [line, mime, mime + "\r\n", db.value("SELECT encode(convert_to(%s, 'UTF8'), 'base64')", name)]


@pytest.mark.parametrize("size", [56, 57, 58, 114])
def test_every_spelling_is_one_profile(old_db, folder, size):
    names = [f"{style}.é".ljust(size - 1, "x") for style in range(4)]
    stored = [spellings(old_db, name)[style] for style, name in enumerate(names)]
    ids = [flow.write(old_db, 0, spelling) for spelling in stored]
    flow.adopt(old_db)
    write(folder, a=[1])
    for name, own, profile_id in zip(names, stored, ids, strict=True):
        assert len(name.encode()) == size
        assert old_db.value("SELECT find_profile(%s)", name) == profile_id
        assert save(old_db, folder, name) == profile_id
        assert old_db.value(STORED_NAME, profile_id) == own, "the engine looks the name up by its own spelling"
        for other in spellings(old_db, name):
            assert flow.write(old_db, 0, other, ["eltm_txid"]) == profile_id
            assert old_db.value(STORED_NAME, profile_id) == other
        assert old_db.column(NAMED, name) == [profile_id]
    assert old_db.value(STORED_NAME, save(old_db, folder, "n" * size)) == base64("n" * size)


def test_names_beyond_ascii(old_db):
    name, columns = "仕事.Größe.🦀", ("名前", "Ünï", "🦀", "eltm_txid")
    profile_id = flow.save(old_db, name, columns)
    flow.adopt(old_db)
    assert old_db.value("SELECT find_profile(%s)", name) == flow.save(old_db, name, columns) == profile_id
    assert flow.names(old_db, profile_id) == columns
    old_db.execute(*ddl(old_db, profile_id, "postgresql", "made"))
    assert tuple(column.name for column in old_db.execute("TABLE made").description) == columns


def test_what_does_not_decode_is_shown_as_stored(old_db):
    broken = ["not base64!", "YWI", "-_-_", "é", b64encode(b"\xff\xfe").decode(), base64("a\0b")]
    ids = [flow.write(old_db, 0, text, ["a", "eltm_txid"]) for text in broken]
    for profile_id, text in zip(ids, broken, strict=True):
        change = "UPDATE t_sql_profile_column SET column_name = %s WHERE profile_id = %s AND column_order = 1"
        old_db.execute(change, text, profile_id)
    flow.adopt(old_db)
    for profile_id, text in zip(ids, broken, strict=True):
        assert old_db.column(NAMED, text) == [profile_id]
        assert flow.names(old_db, profile_id) == (text, "eltm_txid")
        assert old_db.value("SELECT find_profile(%s)", text) == profile_id
        assert len(ddl(old_db, profile_id, "postgresql")) == 1
        assert flow.write(old_db, 0, text) == profile_id


def test_the_newest_of_duplicates_is_used(old_db, folder):
    name = "d" * 60
    older, newer = (flow.write(old_db, 0, spelling) for spelling in spellings(old_db, name)[:2])
    flow.adopt(old_db)
    assert old_db.value("SELECT find_profile(%s)", name) == newer
    assert flow.write(old_db, 0, base64(name), ["a", "eltm_txid"]) == newer
    assert save(old_db, write(folder, b=[1]), name) == newer
    assert (flow.names(old_db, older), flow.names(old_db, newer)) == (flow.COLUMNS, ("b",))
    assert flow.write(old_db, older, base64(name)) == older
    assert old_db.column(NAMED, name) == [older, newer]


@pytest.fixture(params=legacy.SHAPES)
def latin1(cluster, request):
    name = cluster.create_database("LATIN1")
    with cluster.connect(name) as database:
        legacy.install(database, request.param)
        yield database
    cluster.drop_database(name)


def test_latin1_gives_the_right_text(latin1, folder):
    profile_id = flow.save(latin1, "café", ["Größe", "eltm_txid"])
    before = flow.shown(latin1)
    flow.adopt(latin1)
    assert flow.shown(latin1) == before
    assert latin1.value("SELECT find_profile('café')") == profile_id
    assert '"Größe" ' in ddl(latin1, profile_id, "postgresql")[0]
    # Outside UTF-8, messages escape all that is not ASCII.
    assert latin1.fails("SELECT find_profile('cafè')").message_hint == r'Perhaps you meant "caf\u{e9}".'

    saved = save(latin1, write(folder, Maß=["é"]), "naïve")
    assert (latin1.value(STORED_NAME, saved), flow.names(latin1, saved)) == (base64("naïve"), ("Maß",))


def test_latin1_keeps_what_it_cannot_show(latin1, folder):
    flow.adopt(latin1)
    for profile_id in flow.save(latin1, "orders €", ["名前", "eltm_txid"]), save(latin1, write(folder, 名前=[1])):
        assert flow.names(latin1, profile_id)[0] == base64("名前")
        assert latin1.fails("SELECT render_ddl(%s, 'postgresql')", profile_id).sqlstate == "22P05"
    assert latin1.fails("SELECT * FROM profile_parquet(%s)", folder).sqlstate == "22P05"
    assert latin1.column("SELECT find_profile(%s)", base64("orders €")) == latin1.column(NAMED, base64("orders €"))
    assert latin1.fails("SELECT find_profile('orders')").sqlstate == "42704"
