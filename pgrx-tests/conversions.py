"""Random values of every type that can be converted, and settings that must not change them."""

import json
import struct
from collections.abc import Callable
from random import Random
from uuid import UUID

from harness.database import Database

USER_TYPES = """CREATE TYPE mood AS ENUM ('ok', 'sad'); CREATE DOMAIN span AS interval;
                CREATE TYPE visit AS (at timestamptz, took interval, tags text[], raw bytea, share float8)"""
SETTINGS = {
    "array_nulls": ["on", "off"],
    "bytea_output": ["hex", "escape"],
    "client_encoding": ["UTF8", "LATIN1", "WIN1251", "EUC_JP"],
    "DateStyle": ["ISO, DMY", "SQL, DMY", "German", "Postgres, MDY", "SQL, YMD"],
    "extra_float_digits": ["-15", "0", "3"],
    "IntervalStyle": ["postgres", "sql_standard", "iso_8601", "postgres_verbose"],
    "standard_conforming_strings": ["on", "off"],
    "TimeZone": ["UTC", "Asia/Kolkata", "America/St_Johns", "Europe/Amsterdam"],
    "timezone_abbreviations": ["Default", "India", "Australia"],
    "xmloption": ["content", "document"],
}


def set_at_random(db: Database, random: Random) -> dict[str, str]:
    chosen = {name: random.choice(values) for name, values in SETTINGS.items()}
    db.execute(";".join(f"SET {name} = '{value}'" for name, value in chosen.items()))
    return chosen


def _integer(bits: int) -> Callable[[Random], str]:
    return lambda r: str(r.choice([r.randrange(-(2 ** (bits - 1)), 2 ** (bits - 1)), r.randrange(3)]))


def _float(code: str) -> Callable[[Random], str]:
    def make(r: Random) -> str:
        [anything] = struct.unpack(code, r.randbytes(struct.calcsize(code)))
        return str(r.choice([anything, r.random(), 2.0 ** r.randrange(70), "NaN", "-Infinity"]))

    return make


def _text(r: Random) -> str:
    return "x" + "".join(r.choices("ab \\\"',{}()é日\n", k=r.randrange(6))) + "z"


def _time(r: Random) -> str:
    return f"{r.randrange(24):02}:{r.randrange(60):02}:{r.randrange(60):02}.{r.choice([0, r.randrange(10**6)]):06}"


def _date(r: Random, time: str = "") -> str:
    year, era = r.choice([(r.randrange(1800, 2100), ""), (r.randrange(1, 4000), " BC"), (r.randrange(1, 99999), "")])
    return f"{year:04}-{r.randrange(1, 13):02}-{r.randrange(1, 29):02}{time}{era}"


def _timestamp(r: Random) -> str:
    return r.choice([_date(r, f" {_time(r)}"), _date(r, f" {_time(r)}"), _date(r), "infinity"])


def _interval(r: Random) -> str:
    return f"{r.randrange(-30, 30)} months {r.randrange(-9, 9)} days {r.choice('+-')}{_time(r)}"


def _json(r: Random) -> str:
    return json.dumps(r.choice([None, {}, [1, 2], {"a": _text(r), "b": [r.random(), None]}, _text(r)]))


def _bytes(r: Random) -> str:
    return "\\x" + r.randbytes(r.randrange(5)).hex()


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _array(element: Callable[[Random], str]) -> Callable[[Random], str]:
    def make(r: Random) -> str:
        a, b = (r.choice([_quoted(element(r)), _quoted(element(r)), "NULL"]) for _ in range(2))
        return r.choice(["{}", f"{{{a},{b}}}", f"[0:1]={{{a},{b}}}", f"{{{{{a}}},{{{b}}}}}"])

    return make


def _visit(r: Random) -> str:
    fields = [_timestamp(r), _interval(r), _array(_text)(r), _bytes(r), _float("d")(r)]
    return f"({','.join(map(_quoted, fields))})"


# For each type, text that PostgreSQL reads as a random value of it.
VALUES: dict[str, Callable[[Random], str]] = {
    "boolean": lambda r: r.choice("tf"),
    "smallint": _integer(16),
    "integer": _integer(32),
    "bigint": _integer(64),
    "oid": lambda r: str(r.randrange(2**32)),
    "real": _float("f"),
    "float8": _float("d"),
    "numeric": lambda r: f"{r.randrange(-(10**25), 10**25)}e{r.randrange(-30, 3)}",
    "numeric(6,2)": lambda r: f"{r.randrange(-999999, 999999)}e-2",
    "text": _text,
    "varchar(8)": _text,
    "char(8)": _text,
    "name": _text,
    "mood": lambda r: r.choice(["ok", "sad"]),
    "bytea": _bytes,
    "date": _date,
    "time": lambda r: r.choice([_time(r), _time(r), "24:00"]),
    "timetz": lambda r: f"{_time(r)}{r.choice(['+00', '-03:30'])}",
    "timestamp": _timestamp,
    "timestamp(0)": _timestamp,
    "timestamptz": _timestamp,
    "interval": _interval,
    "interval(0)": _interval,
    "span": _interval,
    "uuid": lambda r: str(UUID(bytes=r.randbytes(16))),
    "json": _json,
    "jsonb": _json,
    "xml": lambda r: f"text <a>{r.random()}é</a>",
    "inet": lambda r: f"10.{r.randrange(256)}.0.{r.randrange(2)}/{r.choice([24, 32])}",
    "cidr": lambda r: f"10.{r.randrange(256)}.0.0/16",
    "varbit": lambda r: f"1{r.randrange(256):b}",
    "point": lambda r: f"({r.random()},{r.random() * 1e20})",
    "daterange": lambda r: f'["{_date(r)}",)',
    "tstzrange": lambda r: f'(,"{_timestamp(r)}"]',
    "tsmultirange": lambda r: f'{{["{_timestamp(r)}",)}}',
    "visit": _visit,
    "integer[]": _array(_integer(32)),
    "bigint[]": _array(_integer(64)),
    "float8[]": _array(_float("d")),
    "text[]": _array(_text),
    "bytea[]": _array(_bytes),
    "timestamptz[]": _array(_timestamp),
    "json[]": _array(_json),
    "jsonb[]": _array(_json),
}
