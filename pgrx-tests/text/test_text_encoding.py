"""Encodings: one guess for the source, which its profile keeps."""

import pytest

from scanning import query, scan
from text_files import PIECE_BYTES

POLISH = ["Łódka", "Gdańsk", "Paweł", "Małgorzata", "Wiśniewski", "Żaneta", "Poznań", "Michał", "Świętochłowice"]
WESTERN = "Zoë|£12.50|Revenue £m|naïve|5 µg|così|Hélène|Liège|Tromsø|œuvre|¥100|±2|®|Anaïs|m³|«oui»|€5|it\u2019s|Señor"
RUSSIAN = [
    start + end
    for start in ("Иван", "Петр", "Сидор", "Павл", "Роман", "Борис", "Егор")
    for end in ("", "ов", "ова", "ович", "овна", "овский", "овка")
]


def write(file, names, encoding):
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(("id,name\n" + "".join(f"1,{name}\n" for name in names)).encode(encoding))
    return file


def names(db, source, **options):
    return [name for (name,) in scan(db, source, "csv", "name text", **options)]


@pytest.mark.parametrize(
    ("written", "encoding"),
    [
        (POLISH, "windows-1250"),
        (["Łódka"], "windows-1250"),
        (["Москва"], "windows-1251"),
        (["山田太郎"], "Shift_JIS"),
        (["서울특별시"], "EUC-KR"),
    ],
)
def test_a_guess_is_named_in_a_notice(db, folder, written, encoding):
    file = write(folder / "a.csv", written, encoding)
    assert (names(db, file, strict=False), db.warnings) == (written, [])
    assert f'encoding "{encoding}"' in db.notices[-1]
    db.execute("SELECT * FROM profile_source(%s, 'csv', '{\"strict\": true}')", file)
    assert f'encoding "{encoding}"' in db.notices[-1]


def test_short_western_samples(db, folder):
    for name in WESTERN.split("|"):
        for written in ([name], [name] * 500):
            assert names(db, write(folder / "a.csv", written, "cp1252")) == written
    prices = [f"£{n}.50" for n in range(500)]
    assert names(db, write(folder / "a.csv", prices, "cp1252")) == prices


def test_small_files_read_like_one(db, folder):
    for number, name in enumerate(["Gdańsk", *POLISH]):
        write(folder / f"{number}.csv", [name], "cp1250")
    assert (names(db, folder), db.warnings) == (["Gdańsk", *POLISH], [])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1250", "shift_jis"])
def test_ascii_may_end_anywhere(db, folder, encoding):
    last = "山田太郎" if encoding == "shift_jis" else "Świętochłowice"
    for short in range(12, 24):
        written = ["x" * (PIECE_BYTES - short), last]
        assert names(db, write(folder / "a.csv", written, encoding))[1:] == [last], short


def test_a_load_uses_the_stored_encoding(db, folder):
    write(folder / "in" / "a.csv", POLISH, "cp1250")
    profile_id = db.value("SELECT save_profile('t', %s, 'csv')", folder / "in")
    later = write(folder / "b.csv", ["Gdańsk"], "cp1250")
    db.execute("CREATE TABLE t (id int, name text)")
    db.execute("SELECT load_profile(%s, 't', %s)", profile_id, later)
    assert db.column("SELECT name FROM t") == ["Gdańsk"]


def test_a_file_in_another_encoding_warns(db, folder):
    for other, encoding, name in ((["Zoë"], "utf-8", "UTF-8"), (RUSSIAN, "cp1251", "windows-1251")):
        first = write(folder / name / "a.csv", POLISH, "cp1250")
        profile_id = db.value("SELECT save_profile(%s, %s, 'csv')", name, first)
        later = write(folder / name / "b.csv", other, encoding)
        db.execute("DROP TABLE IF EXISTS t; CREATE TABLE t (id int, name text)")
        db.execute("SELECT load_profile(%s, 't', %s)", profile_id, folder / name)
        assert f'file "{later}" is in encoding {name}, and file "{first}" in windows-1250' in db.warnings[0]
        assert db.column("SELECT name FROM t") == POLISH + other


def test_two_encodings_in_one_file(db, folder):
    filler = b"2,x\r" * 100_000
    for first, second, reason in (("utf-8", "cp1252", "not valid UTF-8"), ("cp1252", "utf-8", "neither UTF-8 nor")):
        (folder / "a.csv").write_bytes("id,name\r1,Zoë\r".encode(first) + filler + "3,Zoë\r".encode(second))
        error = db.fails(query("name text"), folder / "a.csv", "csv", {})
        assert f"at line 100003: it is {reason}" in error.message_primary
