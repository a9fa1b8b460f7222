"""The command among other programs: paths, exit status, pipes, terminals and saved files."""

import contextlib
import gzip
import json
import os
import pty
import re
import resource
import signal
import socket
import subprocess
import termios
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.cluster import CHECKOUT
from harness.command import PROGRAM, error, output, rows, run
from harness.s3 import HOST, s3_server
from samples.small import write

ORDERS = CHECKOUT / "examples/orders"
COMMANDS = ["profile", "ddl", "schema", "diff", "alter", "copy", "report", "discover", "sync", "completions"]


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "source", [".", "../sales", "./*/*.parquet", "day=1/", "../sales/day=1/..", "day=1/sales.parquet"]
)
def test_relative_paths_name_the_table(tmp_path, source):
    folder = write(tmp_path / "a [b] {c}" / "sales", "day=1/sales.parquet", id=[1])
    assert output("ddl", source, "--dialect", "duckdb", cwd=folder).startswith('CREATE TABLE "sales" (')


def test_endings_are_no_part_of_the_name(tmp_path):
    (tmp_path / "sales.v2.CSV.gz").write_bytes(gzip.compress(b"id\n1\n"))
    assert '"sales_v2"' in output("ddl", "sales.v2.CSV.gz", "--dialect", "duckdb", "--format", "csv")


def test_a_time_without_an_offset_is_local(tmp_path):
    for name, hour in (("early", 1), ("late", 5)):
        os.utime(write(tmp_path, f"{name}.parquet", id=[1]) / f"{name}.parquet", (hour * 3600, hour * 3600))
    for time, files in (("1970-01-01 03:00", 2), ("1970-01-01 03:00+00", 1)):
        (column,) = rows("profile", ".", "-o", f"modified_after={time}", env={"TZ": "EAST-3"})
        assert column["row_count"] == files


@pytest.mark.parametrize("refuse, status", [("breaking", 0), ("alter", 1), ("info", 1)])
def test_refuse(tmp_path, refuse, status):
    old, new = write(tmp_path / "old", id=[1]), write(tmp_path / "new", id=[1], added=[1])
    assert "added" in output("diff", old, new, "--refuse", refuse, status=status)
    assert output("diff", old, old, "--refuse", refuse) == ""
    error("diff", old, "missing", "--refuse", refuse)


def test_an_unknown_option_is_refused_before_reading():
    told = error("ddl", "missing", "--dialect", "duckdb", "--format", "csv", "--option", "nope=1")
    assert 'unrecognized option "nope"' in told and "delimiter" in told and "not_null" in told
    assert "key=value" in error("profile", ORDERS, "--option", "strict")


def test_hints_lead_somewhere_without_a_server(tmp_path):
    assert "server" not in error("profile", "missing") + error("profile", "ftp://host/file")
    assert "export_profile" in error("profile", "t", "--format", "table")
    write(tmp_path, text=["x" * 3_000_000])
    assert "Raise --memory-limit" in error("profile", ".", "--memory-limit", "1MB")
    run("profile", ".", "--memory-limit", "64MB")


def test_names_cannot_steer_the_terminal(tmp_path):
    write(tmp_path, **{"a\x1b[2J\nb": [1]})
    assert r"a\u{1b}[2J\nb" in output("profile", ".")


def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as closed, open("/dev/full", "w") as full:
        for arguments in (("profile", ORDERS), ("report", ORDERS), ("completions", "bash")):
            assert run(*arguments, stdout=closed).stderr == ""
            assert "standard output" in error(*arguments, stdout=full)
        error("profile", "missing", stderr=closed)


def test_progress_shows_on_a_terminal_only():
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    on_terminal = output("profile", ORDERS, stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as reader, contextlib.suppress(OSError):
        while part := reader.read(4096):
            shown += part
    assert re.search(rb"listing files|read \d+%", shown) and shown.endswith(b"\x1b[2K")
    piped = run("profile", ORDERS, env={"TERM": "xterm"})
    assert (piped.stdout, piped.stderr) == (on_terminal, "")


@pytest.mark.parametrize("death, reason", [(signal.SIGABRT, "crashed"), (signal.SIGKILL, "was killed")])
def test_a_reader_that_dies_is_an_ordinary_error(tmp_path, death, reason):
    # The worker waits at a credentials file that is a pipe, before it sends any request.
    os.mkfifo(keys := tmp_path / "keys")
    environment = {"AWS_SHARED_CREDENTIALS_FILE": str(keys), "NO_PROXY": HOST}
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        environment["AWS_ENDPOINT_URL"] = f"http://{HOST}:{closed.getsockname()[1]}"
        call = [PROGRAM, "profile", "s3://lake/orders/"]
        with subprocess.Popen(call, env=environment, stderr=subprocess.PIPE, text=True) as process, keys.open("w"):
            (worker,) = "".join(
                file.read_text() for file in Path(f"/proc/{process.pid}/task").glob("*/children")
            ).split()
            os.kill(int(worker), death)
            told = process.communicate()[1]
    assert process.returncode == 2 and told.startswith(
        f'error: could not read "s3://lake/orders/": the worker {reason}'
    )


def test_save_keeps_the_mode_and_a_link(tmp_path):
    file, link = tmp_path / "a.profile.json", tmp_path / "link.profile.json"
    run("profile", write(tmp_path / "data", note=["x"]), "--save", file, umask=0o027)
    assert file.stat().st_mode & 0o777 == 0o640
    file.chmod(0o664)
    link.symlink_to(file.name)
    run("profile", write(tmp_path / "data", note=["x" * 99]), "--save", link, umask=0o077)
    assert link.is_symlink() and file.stat().st_mode & 0o777 == 0o664
    assert rows("profile", file)[0]["max_length"] == 99


def test_a_save_that_fails_leaves_the_file_as_it_was(tmp_path):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    (folder := tmp_path / "kept").mkdir()
    run("profile", write(tmp_path / "data", id=[1]), "--save", file := folder / "a.profile.json")
    before = file.read_text()
    assert "could not write" in error("profile", ORDERS, "--save", file, preexec_fn=fill_the_disk)
    assert "dropped" in error("profile", ORDERS, "--save", file, "-o", "refuse=breaking")
    error("profile", "missing", "--save", file)
    assert (file.read_text(), list(folder.iterdir())) == (before, [file])


@pytest.mark.parametrize("content", [b"{", b"[1]", b"\xff\xfe", b'{"columns": []}'])
def test_a_file_that_is_no_profile_is_named_and_kept(tmp_path, content):
    (file := tmp_path / "a.profile.json").write_bytes(content)
    assert file.name in error("profile", file) and file.name in error("profile", ORDERS, "--save", file)
    assert file.read_bytes() == content


def test_saves_at_once_all_count(tmp_path):
    names, file = [f"c{number}" for number in range(8)], tmp_path / "a.profile.json"
    sources = [write(tmp_path / name, **{name: [1]}) for name in names]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda source: run("profile", source, "--save", file), sources))
    assert sorted(column["name"] for column in json.loads(file.read_text())["bounds"]) == names


def test_help_and_completions():
    assert re.findall(r"^  (\w+)  ", output("--help"), re.MULTILINE) == [*COMMANDS, "help"]
    assert all(f"schema-profile {name} " in output(name, "--help").partition("Examples:")[2] for name in COMMANDS)
    ask = "COMP_WORDS=(schema-profile ddl --dialect sn); COMP_CWORD=3; "
    ask += "$(complete -p schema-profile | grep -o '_schema[^ ]*')"
    script = f'{output("completions", "bash")}\n{ask} schema-profile sn --dialect; echo "${{COMPREPLY[@]}}"'
    assert subprocess.run(["bash"], input=script, capture_output=True, text=True).stdout == "snowflake\n"


@pytest.mark.server_engine
def test_s3():
    with s3_server() as s3:
        s3.put_folder("lake/orders", ORDERS)
        endpoint = {"AWS_ENDPOINT_URL": f"http://{HOST}:{s3.port}"}
        assert rows("profile", "s3://lake/orders/", env=s3.environment | endpoint) == rows("profile", ORDERS)
        assert "AWS_ACCESS_KEY_ID is not set" in error("profile", "s3://lake/orders/", env=endpoint)
