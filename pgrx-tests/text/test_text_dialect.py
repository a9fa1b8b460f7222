"""CSV: one delimiter, quoting and header for a source, and rows that do not parse."""

import csv as python_csv
import io
import itertools
import os
import random

import pytest

from calls import wording

BACKSLASH = "\\"


class Source:
    """Scans files as text, and holds the rows against their profile."""

    def __init__(self, db, folder):
        self.db, self.folder, self.calls = db, folder, itertools.count()

    def write(self, *files):
        source = self.folder / f"source{next(self.calls)}"
        source.mkdir()
        for index, content in enumerate(files):
            (source / f"{index}.csv").write_bytes(content.encode())
        return source

    def read(self, *files, **options):
        """The names and the rows. `warnings` are those of the scan, which measuring must also have given."""
        source = self.write(*files)
        profile = self.db.rows("SELECT * FROM profile_source(%s, 'csv', %s)", source, options)
        measured, names = self.db.warnings, [column["column_name"] for column in profile]
        declared = ", ".join(f'"{name}" text' for name in names)
        rows = self.db.execute(f"SELECT * FROM scan_source(%s, 'csv', %s) AS s({declared})", source, options).fetchall()
        assert {column["row_count"] for column in profile} == {len(rows)}
        assert set(self.db.warnings) <= set(measured)
        self.warnings = [warning.replace(f"{source}/", "") for warning in self.db.warnings]
        return names, rows

    def quietly(self, *files, **options):
        table = self.read(*files, **options)
        assert self.warnings == []
        return table

    def refusal(self, *files, **options):
        source = self.write(*files)
        measured = self.db.fails("SELECT * FROM profile_source(%s, 'csv', %s)", source, options)
        scanned = self.db.fails("SELECT * FROM scan_source(%s, 'csv', %s) AS s(id text)", source, options)
        assert wording(measured) == wording(scanned)
        return wording(measured).replace(f"{source}/", "")


@pytest.fixture
def source(db, folder):
    return Source(db, folder)


def test_a_header_in_the_first_file_alone(source):
    files = ("name,city\nAnn,Rome\n", "Bo,Oslo\nCy,Bern\n")
    table = (["name", "city"], [("Ann", "Rome"), ("Bo", "Oslo"), ("Cy", "Bern")])
    assert source.read(*files) == table
    (warning,) = source.warnings
    assert '"0.csv"' in warning and '"1.csv"' in warning and '"first"' in warning
    assert source.quietly(*files, header="first") == table
    assert source.quietly(*files, header=True)[0] == ["name", "city", "Bo", "Oslo"]
    assert len(source.quietly(*files, header=False)[1]) == 4
    assert source.read("3,c\n4,d\n", "id,t\n1,a\n") == (["id", "t"], [("3", "c"), ("4", "d"), ("1", "a")])


def test_a_file_without_a_header_settles_the_others(source):
    numbers, letters = [("1", "a"), ("2", "b")], [("x", "c"), ("y", "d")]
    assert source.quietly("1,a\n2,b\n", "x,c\ny,d\n") == (["column1", "column2"], numbers + letters)
    assert source.read("x,c\ny,d\n", "1,a\n2,b\n") == (["column1", "column2"], letters + numbers)
    assert '"header"' in source.warnings[0]


def test_headers_that_repeat_or_grow_need_no_warning(source):
    assert source.quietly("a|b\nx|y\n", "a|b\nz|b\n") == (["a", "b"], [("x", "y"), ("z", "b")])
    assert source.quietly("a,b\nx,y\n", "a,b,c\nx,y,z\n")[0] == ["a", "b", "c"]
    assert source.quietly("id,b\n1,y\n", "id,c\nx,y\n")[0] == ["id", "b", "c"]


def test_later_files_are_loaded_under_the_stored_header(source, db):
    first = source.write("name,city\nAnn,Rome\n", "Bo,Oslo\n")
    db.execute("SELECT save_profile('people', %s, 'csv')", first)
    db.execute("SELECT load_profile(find_profile('people'), 'people', %s)", first / "1.csv")
    assert db.rows("TABLE people") == [{"name": "Bo", "city": "Oslo"}]


@pytest.mark.parametrize("header", ["each", "first", "none"])
def test_any_split_gives_the_same_rows(source, header):
    chance = random.Random(header)
    texts = ["plain", "a;b", "a,b", "a|b", 'say "hi"', "two\nlines", "x y", "C:\\dir\\"]
    for _ in range(12):
        rows = [(str(number), chance.choice(texts), chance.choice(texts)) for number in range(chance.randint(4, 12))]
        delimiter, cuts = chance.choice(",;|\t"), sorted(chance.sample(range(1, len(rows)), 3))
        files = []
        for start, end in itertools.pairwise([0, *cuts, len(rows)]):
            has_header = header == "each" or (header == "first" and start == 0)
            written = io.StringIO()
            python_csv.writer(written, delimiter=delimiter).writerows([("id", "s", "t")] * has_header + rows[start:end])
            files.append(written.getvalue())
        chance.shuffle(files)
        names, read = source.read(*files)
        assert names == (["column1", "column2", "column3"] if header == "none" else ["id", "s", "t"]), files
        assert sorted(read) == sorted(rows), files


def test_a_limit_spares_later_files(source, db):
    scan = "SELECT * FROM scan_source(%s, 'csv', %s) AS s(id integer)"
    files = source.write("id,t\n1,a\n2,b\n", '{"json": 1}\n')
    assert db.column(scan, files, {"limit": 1}) == [1]
    assert "holds JSON" in wording(db.fails(scan, files, {}))


def test_quotes_escaped_as_spark_writes_them(source):
    spark = 'id,t\n1,"say \\"hi\\", ok"\n'
    doubtful = 'id,t\n2,"a\\\\b,c"\n3,C:\\temp\n'
    assert source.quietly(doubtful, spark)[1] == [("2", "a\\b,c"), ("3", "C:\\temp"), ("1", 'say "hi", ok')]
    assert source.read(doubtful)[1][0] == ("2", "a\\\\b,c") and '"escape"' in source.warnings[0]
    assert source.quietly(doubtful, escape="")[1][0] == ("2", "a\\\\b,c")
    assert source.quietly('id,t\n1,"C:\\dir\\"\n2,"x"\n')[1] == [("1", "C:\\dir\\"), ("2", "x")]
    late = "id,t\n" + "1,a\n" * 200_000 + spark[5:]
    assert "line 200002: text follows a closing quote" in (refusal := source.refusal(late)) and '"escape"' in refusal
    assert source.quietly(late, escape=BACKSLASH)[1][-1] == ("1", 'say "hi", ok')
    assert source.quietly(spark.replace(",", "\t", 2), escape=BACKSLASH)[1] == [("1", 'say "hi", ok')]


def test_copy_text(source, db):
    values = ["a\tb", None, "", "\\N", "two\r\nlines", "back\\slash", '"quoted"', '"open', "\b\f\v", "é,x"]
    rows = [(str(number), value) for number, value in enumerate(values)]
    for delimiter in "\t,":
        sql = "COPY (SELECT n - 1, t FROM unnest(%s::text[]) WITH ORDINALITY u(t, n)) TO STDOUT (DELIMITER %s)"
        with db.connection.cursor().copy(sql, (values, delimiter)) as copy:
            written = b"".join(copy).decode()
        assert source.quietly(written, escape=BACKSLASH)[1] == rows
    by_hand = "1\t\\101\\x42\\303\\251\\q\n2\ta\\\nb\n\\.\n"
    assert source.quietly(by_hand, escape=BACKSLASH, quote="")[1] == [("1", "ABéq"), ("2", "a\nb")]
    assert "line 2: its escapes" in source.refusal("1\ta\n2\t\\377\n", escape=BACKSLASH)
    assert source.read("1\ta\\tb\n2\t\\N\n")[1] == [("1", "a\\tb"), ("2", "\\N")]
    assert "line 1" in source.warnings[0] and '"escape"' in source.warnings[0]
    assert source.quietly("1\ta\\tb\n", escape="")[1] == [("1", "a\\tb")]
    assert source.quietly("1\tC:\\Users\\tom\n")[1] == [("1", "C:\\Users\\tom")]


def test_stray_quotes_that_join_rows(source):
    text = '1\t"a\n2\tb\n3\tc"\n4\td\n'
    assert len(source.read(text)[1]) == 2
    assert "lines 1 to 3" in source.warnings[0] and '"quote"' in source.warnings[0]
    assert source.quietly(text, quote="")[1] == [("1", '"a'), ("2", "b"), ("3", 'c"'), ("4", "d")]
    assert len(source.quietly(text, quote='"')[1]) == len(source.quietly('1\t"a\nb"\n4\td\n')[1]) == 2


def test_a_tie_between_delimiters(source):
    for text in ("id,tags;more\n1,a;b\n", "id,tags|more\n1,a|b\n", "id,tags\tmore\n1,a\tb\n", "1,a;b\n2,c;d\n"):
        assert '"delimiter"' in source.refusal(text), text
    assert source.quietly("id,tags;more\n1,a;b\n", delimiter=",") == (["id", "tags;more"], [("1", "a;b")])
    assert source.quietly("1,a;b\n", "2,c\n")[1] == [("1", "a;b"), ("2", "c")]
    for text, row in {
        "1,5;2,5\n": ("1,5", "2,5"),
        "1|Smith, Ann\n": ("1", "Smith, Ann"),
        '1,"a;b"\n': ("1", "a;b"),
        "1\t{a,b}\n": ("1", "{a,b}"),
    }.items():
        assert source.quietly(text)[1] == [row]


def test_another_delimiter_is_read_its_own_way(source):
    assert source.read("id,t\n1,a\n", "id;t\n2;b\n") == (["id", "t"], [("1", "a"), ("2", "b")])
    assert 'file "1.csv" has delimiter ";", and file "0.csv" has ","' in source.warnings[0]


def test_unusual_delimiters(source):
    table = (["id", "t"], [("1", "a"), ("2", None)])
    for delimiter in ("\x01", "||", "~|~"):
        assert source.quietly("id,t\n1,a\n2,\n".replace(",", delimiter)) == table
    for delimiter in ("::", "¦", "<sep>", " | "):
        text = f'id,t\n1,"a{delimiter}"\n2,{delimiter[0] * (len(delimiter) > 1)}x\n'.replace(",", delimiter)
        assert source.quietly(text, delimiter=delimiter)[1][0] == ("1", f"a{delimiter}")
    assert source.read("1||a\n2||b\n")[1][0] == ("1", None, "a") and '"||"' in source.warnings[0]
    assert source.quietly("1||a\n", "2|x|b\n")[1][0] == ("1", None, "a")


def test_a_delimiter_at_the_end_of_each_line(source, db):
    scan = "SELECT * FROM scan_source(%s, 'csv', '{\"strict\": true}') AS s(id integer, t text)"
    assert db.rows(scan, source.write("id,t,\n1,a,\n")) == [{"id": 1, "t": "a"}]
    for rows in (0, 1000):
        assert '"column3"' in wording(db.fails(scan, source.write("id,t,\n" + "1,a,\n" * rows + "2,b,late\n")))


def test_row_names_as_r_writes_them(source):
    table = (["column1", "x", "y"], [("r1", "1", "a b"), ("r2", "2", "c")])
    for delimiter in " ,\t":
        assert source.quietly('"x","y"\n"r1",1,"a b"\n"r2",2,"c"\n'.replace(",", delimiter)) == table
    assert source.quietly('"x"\n"1" 5\n"2" 6\n') == (["column1", "x"], [("1", "5"), ("2", "6")])
    assert source.read("x,y\nr1,1,a b\nr2,2,c\n") == table and "one field short" in source.warnings[0]
    assert source.quietly("x,y\nr1,1,a b\nr2,2,c\n", header=True) == table


def test_rows_without_a_value(source, db):
    for text, kept in {
        "a,b\n1,2\n,\n\n3,4\n": [("1", "2"), (None, None), ("3", "4")],
        ",\n1,2\n": [(None, None), ("1", "2")],
        "a\n1\n\n3\n": [("1",), (None,), ("3",)],
    }.items():
        assert len(source.quietly(text)[1]) == len(kept) - 1
        assert any("skipped 1 row without any value" in notice for notice in db.notices)
        assert source.quietly(text, keep_empty_rows=True)[1] == kept
        assert not any("skipped" in notice for notice in db.notices)


def test_a_row_of_totals_warns(source):
    for text in ("t,n\na,1\nb,2\nTotal,3\n", "t;n\na;0,1\nb;0,2\nSumme:;0,3\n\n", "n,t\n1,a\n2,b\n3,Grand Total\n"):
        assert len(source.read(text)[1]) == 3
        assert 'line 4 of file "0.csv"' in source.warnings[0] and 'column "n"' in source.warnings[0]
    for text in ("t,n\na,1\nb,2\nTotal,4\n", "t,n\na,1\nb,2\nc,3\n", "t,n\na,1\nTotal,1\nb,2\n"):
        source.quietly(text)


@pytest.mark.parametrize("line_break", ["\r", "\r\n", "\n"])
def test_skip_counts_any_line_break(source, line_break):
    assert source.quietly("title\nid,t\n1,a\n".replace("\n", line_break), skip=1) == (["id", "t"], [("1", "a")])


def test_a_lone_nul_for_empty_text(source, db):
    scan = "SELECT t FROM scan_source(%s, 'csv', %s) AS s(id integer, t text)"
    files = source.write("".join(f"{number}\t\0\r\n" for number in range(100)))
    assert '"nul" to "strip"' in wording(db.fails(scan, files, {}))
    assert db.column(scan, files, {"nul": "strip"}) == [""] * 100


@pytest.mark.parametrize("threads", [1, 2])
def test_max_rejects(source, threads):
    lines = [f'{number},"a\nb"\n' if number % 7 == 0 else f"{number},c\n" for number in range(90_000)]
    bad = {5: "5\n", 40_000: '40000,"never closed\n', 70_000: "1,2,3\n"}
    text = "id,t\n" + "".join(bad.get(number, line) for number, line in enumerate(lines))
    files = (text, 'id,t\n90000,"open\n90001,d\n')
    rows = source.read(*files, max_rejects=4, threads=threads)[1]
    assert [int(row[0]) for row in rows] == [number for number in range(90_002) if number not in (*bad, 90_000)]
    places = [f'"0.csv" at line {1 + text[: text.index(chr(10) + row) + 1].count(chr(10))}:' for row in bad.values()]
    for place, warning in zip([*places, '"1.csv" at line 2:'], source.warnings, strict=True):
        assert place in warning
    refusal = source.refusal(*files, max_rejects=3, threads=threads)
    assert '"1.csv" at line 2' in refusal and '"max_rejects"' in refusal


def test_a_first_row_can_be_rejected(source):
    assert source.read("1\n2,b\n3,c\n", max_rejects=1)[1] == [("2", "b"), ("3", "c")]
    assert "line 1" in source.refusal('"id"x,t\n1,a\nid,t\n', max_rejects=1, header=True)


def test_remembered_files_keep_their_rejects(source, db):
    files = source.write("id,t\n1,a\nsecret\n2,b\n")
    os.utime(files / "0.csv", (1e9, 1e9))
    db.execute("SELECT save_profile('rejects', %s, 'csv', '{\"max_rejects\": 1}')", files)
    assert "line 3" in db.warnings[0] and "secret" not in db.warnings[0]
    (files / "1.csv").write_text("id,t\n3,c\n4\n5,d\n")
    assert '"max_rejects"' in wording(db.fails("SELECT refresh_profile(find_profile('rejects'))"))
