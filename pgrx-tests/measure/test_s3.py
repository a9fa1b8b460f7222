"""s3:// sources, on SeaweedFS behind a proxy. Every cluster here has keys and an endpoint."""

import gzip
import io
import itertools
import random
import socket
import threading
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from calls import profile, refusal, wording
from harness.cluster import Cluster
from harness.process import threads
from harness.proxy import Proxy
from harness.s3 import HOST, s3_server
from samples import lakes

pytestmark = pytest.mark.server_engine
ONE = "s3://lake/one/a b+é.parquet"


def parquet(columns, **options):
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer, **options)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def s3():
    with s3_server() as server:
        server.put(ONE.removeprefix("s3://"), parquet({"t": ["abc"]}))
        yield server


@pytest.fixture(scope="module")
def cluster(s3):
    with Cluster({"schema_profile.s3_endpoint": f"http://{HOST}:{s3.port}"}, s3.environment) as running:
        yield running


@pytest.fixture
def proxy(s3, db):
    with Proxy(s3.port) as running:
        db.execute("SET schema_profile.s3_endpoint = %s", running.url)
        yield running


@pytest.fixture(scope="module")
def large(s3, cluster):
    rng, rows = random.Random(1), range(120_000)
    columns = {f"n{i}": [rng.getrandbits(60) for _ in rows] for i in range(4)}
    columns |= {"t": [rng.randbytes(row % 9).hex() for row in rows], "l": [[row % 7] for row in rows]}
    folder = cluster.make_folder()
    (folder / "large.parquet").write_bytes(parquet(columns, row_group_size=30_000, data_page_size=8192))
    s3.put_folder("lake/large", folder)
    return folder / "large.parquet"


def test_reads_are_few_and_leave_out_what_statistics_answer(db, proxy, large):
    assert profile(db, "s3://lake/large") == profile(db, large)
    assert len(proxy.sizes) <= 8
    assert sum(proxy.sizes) < large.stat().st_size * 0.4
    db.execute("SET schema_profile.memory_limit = '4MB'")
    assert profile(db, "s3://lake/large") == profile(db, large)


def test_rows_are_read_in_few_requests(db, proxy, large):
    query = "SELECT sum(n0), sum(n3), max(t) FROM scan_source(%s) t (n0 bigint, n3 bigint, t text)"
    expected = db.rows(query, large)
    assert db.rows(query, "s3://lake/large") == expected
    assert len(proxy.sizes) <= 16
    assert sum(proxy.sizes) < large.stat().st_size * 0.8
    # Here the spans of one row group outnumber the cache's slots.
    db.execute("SET schema_profile.memory_limit = '4MB'; SET schema_profile.max_threads = 1")
    proxy.sizes.clear()
    query = "SELECT sum(n0), max(t) FROM scan_source(%s) t (n0 int8, n1 int8, n2 int8, n3 int8, t text, l int8[])"
    assert db.rows(query, "s3://lake/large") == db.rows(query, large)
    assert sum(proxy.sizes) < large.stat().st_size * 2.2


def test_paged_listings_globs_and_markers(db, s3, folder):
    for number in range(1010):
        (folder / f"day={number % 3}").mkdir(exist_ok=True)
        (folder / f"day={number % 3}/{number}.parquet").write_bytes(parquet({"t": ["x" * number]}))
    for name, content in [("_SUCCESS", b"{}"), ("day=1_$folder$", b""), ("day=1/.crc", b"x")]:
        (folder / name).write_bytes(content)
    s3.put_folder("lake/many", folder)
    s3.put("lake/many-more/x.parquet", b"not Parquet")
    for tail in ["", "/day=[12]/1?.parquet", "/**/100*", "/day=0/3.parquet"]:
        assert profile(db, f"s3://lake/many{tail}") == profile(db, f"{folder}{tail}")


def test_markers_named_like_folders(db, s3, proxy):
    s3.put("lake/marked/t.parquet/part.parquet", parquet({"t": ["abc"]}))
    entry = "<Contents><Key>marked/{}</Key><Size>0</Size><LastModified>2024-01-01T00:00:00Z</LastModified></Contents>"
    markers = "".join(map(entry.format, ["", "t.parquet", "t.parquet/", "empty.parquet/"])).encode()

    def add_markers(reply):
        reply.body = reply.body.replace(b"<Contents>", markers + b"<Contents>", 1)

    proxy.tamper = add_markers
    assert profile(db, "s3://lake/marked/")["t"]["max_length"] == 3


@pytest.mark.parametrize(("kind", "content"), [("csv", b"a,b\n1,xyz\n"), ("ndjson", b'{"a": 1, "b": "xyz"}\n')])
def test_text_formats(db, s3, folder, kind, content):
    (folder / "t.gz").write_bytes(gzip.compress(content))
    s3.put_folder(f"lake/{kind}", folder)
    query = f"SELECT * FROM profile_source(%s, '{kind}')"
    assert db.rows(query, f"s3://lake/{kind}") == db.rows(query, folder)


def test_access_goes_by_whole_segments(db, proxy):
    db.execute("CREATE ROLE s3_reader IN ROLE pg_read_server_files")
    db.execute("SET schema_profile.allowed_paths = 's3://lak, s3://lake/one/, s3://lake/lar, s3://'")
    db.execute("SET ROLE s3_reader")
    for source in ["s3://lake", "s3://lake/large", "s3://lake/one*", "s3://lake/one-more"]:
        assert refusal(db, source).sqlstate == "42501"
    assert refusal(db, "s3://lake/one/../large").sqlstate == "22023"
    assert not proxy.sizes
    assert profile(db, "s3://lake/one") == profile(db, "s3://lake/one/*") == profile(db, ONE)
    assert db.fails("SET schema_profile.s3_endpoint = %s", proxy.url).sqlstate == "42501"


def test_keys_in_a_source_are_refused_unseen(db, proxy):
    for source in ["s3://id:hush@lake/one", "s3://id:hush/x@lake", "s3://lake/one?X-Amz-Signature=hush"]:
        error = refusal(db, source)
        assert error.message_primary == "a source must not hold keys"
        assert "hush" not in wording(error)
    assert not proxy.sizes


def test_wrong_bucket_prefix_region_and_endpoint(db, s3, proxy):
    assert "bucket does not exist" in refusal(db, "s3://absent/x").message_primary
    assert "no files match" in refusal(db, "s3://lake/absent").message_primary

    def other_region(reply):
        reply.status = 400
        if reply.method == "GET":
            reply.body = f"<Error><Code>AuthorizationHeaderMalformed</Code><Id>{s3.key}</Id></Error>".encode()

    proxy.tamper = other_region
    error = refusal(db, ONE)
    assert "wrong region" in error.message_primary
    assert s3.key not in wording(error)
    with socket.socket() as deaf:
        deaf.bind((HOST, 0))
        db.execute("SET schema_profile.s3_endpoint = %s", f"http://{HOST}:{deaf.getsockname()[1]}")
        start = time.monotonic()
        assert "could not connect" in refusal(db, ONE).message_primary
        assert time.monotonic() - start < 8


def test_credentials_file_and_wrong_keys(s3, folder):
    file = folder / "credentials"
    environment = {"AWS_SHARED_CREDENTIALS_FILE": str(file), "AWS_PROFILE": "lake", "NO_PROXY": HOST}
    text = "[default]\naws_access_key_id=other\n[lake]\naws_access_key_id = {}\naws_secret_access_key = {}\n"
    file.write_text(text.format(s3.key, s3.secret))
    settings = {"schema_profile.s3_endpoint": f"http://{HOST}:{s3.port}"}
    with Cluster(settings, environment) as cluster, cluster.connect("postgres") as db:
        db.execute("CREATE EXTENSION schema_profile")
        assert profile(db, ONE)["t"]["max_length"] == 3
        for key, secret in [(s3.key, "mistyped"), ("mistyped", s3.secret)]:
            file.write_text(text.format(key, secret))
            error = refusal(db, ONE)
            assert error.sqlstate == "42501"
            assert "credentials file" in error.message_detail
            assert key not in wording(error)
            assert secret not in wording(error)


@pytest.mark.parametrize(("fault", "value"), [("dropped", True), ("cut", True), ("status", 503), ("delay", 0.2)])
def test_a_passing_fault_is_retried(db, proxy, large, fault, value):
    turns = itertools.count()

    def spoil(reply):
        if reply.is_ranged and next(turns) in (0, 2, 3):
            setattr(reply, fault, value)

    proxy.tamper = spoil
    assert profile(db, "s3://lake/large") == profile(db, large)


def test_an_object_replaced_during_the_call(db, s3, proxy):
    s3.put("lake/moving/a.parquet", parquet({"t": ["abc"]}))
    proxy.tamper = lambda _: s3.put("lake/moving/a.parquet", parquet({"t": ["xyz"]}))
    assert "changed while" in refusal(db, "s3://lake/moving/").message_primary


@pytest.mark.parametrize("while_reading", [False, True])
def test_cancel_during_a_wait_leaves_no_thread(db, proxy, large, while_reading):
    proxy.tamper = lambda reply: setattr(reply, "delay", 60 * (reply.is_ranged == while_reading))
    db.execute("SET statement_timeout = '1s'")
    start = time.monotonic()
    assert refusal(db, "s3://lake/large").sqlstate == "57014"
    assert time.monotonic() - start < 4
    assert threads(db) == 1


@pytest.mark.parametrize("kind, part", [("Delta Lake", "k=a/"), ("Delta Lake", "k*/*.parquet"), ("Iceberg", "data")])
def test_a_lake_table(db, s3, tmp_path, kind, part):
    lakes.WRITERS[kind](tmp_path / "t")
    s3.put_folder(f"lake/{tmp_path.name}", tmp_path / "t")
    url = f"s3://lake/{tmp_path.name}"
    for root in url, url.replace("s3:", "s3a:"):
        assert db.column("SELECT id FROM scan_source(%s) t (id bigint) ORDER BY 1", root) == [1, 2, 3]
    assert (profile(db, url, raw_files=True)["id"]["row_count"], db.warnings) == (6, [])
    profile(db, f"{url}/{part}")
    assert [kind in warning for warning in db.warnings] == [True]


@pytest.mark.parametrize("call", ["profile_source(%s, 'auto', %s)", "scan_source(%s, 'auto', %s) AS t (t text)"])
def test_one_thread_has_many_small_files_under_way(db, s3, proxy, call):
    files, waits, enough = 96, [], threading.Event()
    for number in range(files):
        s3.put(f"lake/small/{number}.parquet", parquet({"t": ["x" * number]}))

    def hold_until_enough_have_come(reply):
        if len(proxy.sizes) > 32:
            enough.set()
        waits.append(not reply.is_ranged or enough.wait(10))

    proxy.tamper = hold_until_enough_have_come
    rows = db.rows(f"SELECT * FROM {call}", "s3://lake/small/", {"threads": 1})
    assert max(row.get("max_length") or len(row["t"]) for row in rows) == files - 1
    assert all(waits) and files < len(proxy.sizes) < files + 5
