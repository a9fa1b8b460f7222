"""What the remote stores share, and where their keys come from, on a mock that every address leads to."""

import itertools
import json
import subprocess

import pytest

from calls import profile, refusal, wording
from harness import command
from harness.cloud import PAGE_KEYS, Cloud
from harness.cluster import Cluster
from samples import lakes
from samples.small import write

ABFSS = "abfss://lake@tests.dfs.core.windows.net"
ROLE = "arn:aws:iam::111122223333:role/lake"
GRANT = b"<R><AccessKeyId>ROLE</AccessKeyId><SecretAccessKey>hush</SecretAccessKey><SessionToken>t</SessionToken></R>"


@pytest.fixture(scope="module")
def mock():
    with Cloud() as running:
        yield running


@pytest.fixture(scope="module")
def cluster(mock):
    with Cluster({}, mock.environment | {"HOME": "/nonexistent"}) as running:
        yield running


@pytest.fixture(autouse=True)
def cloud(mock, tmp_path):
    write(tmp_path, "one.parquet", t=["abc"])
    mock.objects, mock.requests = {"one.parquet": (tmp_path / "one.parquet").read_bytes()}, []
    mock.intercept = lambda _: None
    return mock


def signers(cloud):
    return {request.authorization for request in cloud.requests if request.path.startswith("/lake")}


def prefixes(cloud):
    """Those of the listings that go to every depth."""
    listings = (request.fields for request in cloud.requests if "list-type" in request.fields)
    return [fields.get("prefix", "") for fields in listings if "delimiter" not in fields]


@pytest.mark.parametrize("root", ["s3://lake", "s3a://lake", "gs://lake"])
def test_folders_and_globs(db, cloud, folder, root):
    for number in range(PAGE_KEYS * 2):
        write(folder, f"day={number % 3}/{number} é+.parquet", t=["x" * number])
    cloud.put_folder("many", folder)
    for tail in ["", "/day=[12]/1?*.parquet", "/day=0/3 é+.parquet"]:
        assert profile(db, f"{root}/many{tail}") == profile(db, f"{folder}{tail}")


def test_a_glob_is_listed_from_its_literal_start(db, cloud):
    cloud.objects["2024-01/x.parquet"] = cloud.objects["one.parquet"]
    assert profile(db, "s3://lake/2024-*/x.parquet")["t"]["row_count"] == 1
    assert {prefix[:5] for prefix in prefixes(cloud)} == {"2024-"}


@pytest.mark.parametrize("root", ["s3://lake", "gs://lake"])
@pytest.mark.parametrize("key", ["t/a//b.parquet", "t//b.parquet", "t/a/../b.parquet", "t/a\x01b.parquet"])
def test_a_key_that_cannot_be_read_is_reported_alone(db, cloud, root, key):
    cloud.objects |= dict.fromkeys([key, "t/a/a.parquet", "t/z.parquet"], cloud.objects["one.parquet"])
    cloud.objects["t/marker//"] = b""
    assert profile(db, f"{root}/t/z*")["t"]["row_count"] == 1
    assert not db.warnings
    assert profile(db, f"{root}/t")["t"]["row_count"] == 2
    assert [f'left out object "{root}/{key.replace(chr(1), "")}"' in warning for warning in db.warnings] == [True]


def test_a_busy_store_is_waited_for(db, cloud):
    turns = itertools.count()
    cloud.intercept = lambda _: (503, {}, b"<Error><Code>SlowDown</Code></Error>") if next(turns) < 6 else None
    assert profile(db, "s3://lake/one.parquet")["t"]["max_length"] == 3


@pytest.mark.parametrize(
    ("status", "state", "reason"),
    [(403, "42501", "access denied"), pytest.param(500, "58030", "the store failed", marks=pytest.mark.server_engine)],
)
def test_a_failed_head_gives_its_cause(db, cloud, status, state, reason):
    cloud.intercept = lambda request: (status, {}, b"") if request.method == "HEAD" else None
    error = refusal(db, "s3://lake/one.parquet")
    assert (error.sqlstate, error.message_primary) == (state, f'could not open "s3://lake/one.parquet": {reason}')
    assert f"status {status}" in error.message_detail


def test_a_folder_is_read_where_its_name_is_refused(db, cloud):
    cloud.objects["t/a.parquet"] = cloud.objects["one.parquet"]
    cloud.intercept = lambda request: (403, {}, b"") if request.method == "HEAD" else None
    assert profile(db, "s3://lake/t")["t"]["max_length"] == 3


@pytest.mark.parametrize("status", [301, 400])
def test_the_right_region_is_named(db, cloud, status):
    cloud.intercept = lambda _: (status, {"x-amz-bucket-region": "eu-north-1"}, b"")
    assert refusal(db, "s3://lake/one.parquet").message_hint == "Set schema_profile.s3_region to eu-north-1."


def test_access_is_by_vendor_and_not_by_scheme(db, cloud):
    db.execute("CREATE ROLE store_reader IN ROLE pg_read_server_files")
    db.execute("SET schema_profile.allowed_paths = %s", f"s3a://lake, gs://lake/one, {ABFSS}/one.parquet")
    db.execute("SET ROLE store_reader")
    for source in ["gs://lake/one.parquet", "az://lake/one.parquet", f"{ABFSS}/two", "s3://lake2/one.parquet"]:
        assert refusal(db, source).sqlstate == "42501"
    assert not cloud.requests
    assert profile(db, "s3://lake/one.parquet") == profile(db, f"{ABFSS}/one.parquet")
    for vendor in "s3", "azure", "gcs":
        assert db.fails(f"SET schema_profile.{vendor}_instance_role = on").sqlstate == "42501"


def test_keys_and_foreign_hosts_are_refused_unseen(db, cloud):
    for source, message in [
        (f"{ABFSS}/t?sv=2020-01-01&sig=hush/x", "a source must not hold keys"),
        ("az://lake/t?sig=hush", "a source must not hold keys"),
        ("abfss://lake:hush@tests.dfs.core.windows.net/t", "a source must not hold keys"),
        ("az://lake/t/..\\u", 'invalid path "az://lake/t/..\\u"'),
        ("gs://hush@lake/t", "a source must not hold keys"),
        ("gs://lake/t?X-Goog-Signature=hush", "a source must not hold keys"),
        ("abfss://hush@127.0.0.1/t", "invalid Azure host"),
        ("abfss://lake@tests.dfs.core.windows.net.localhost/t", "invalid Azure host"),
        ("abfss://lake@localhost#.dfs.core.windows.net/t", "invalid Azure host"),
        ("abfss://lake@other.dfs.core.windows.net/t", 'the Azure endpoint does not serve account "other"'),
    ]:
        error = refusal(db, source)
        assert (error.sqlstate, error.message_primary) == ("22023", message)
        assert "hush" not in wording(error)
    assert not cloud.requests


@pytest.mark.parametrize(("vendor", "scheme"), [("s3", "s3"), ("azure", "az"), ("gcs", "gs")])
def test_a_metadata_service_is_asked_only_once_it_is_allowed(db, cloud, vendor, scheme):
    token = {"access_token": "MACHINE", "expires_in": 3600, "expires_on": "4000000000"}
    token |= {"AccessKeyId": "MACHINE", "SecretAccessKey": "s", "Token": "t", "Expiration": "2099-01-01T00:00:00Z"}

    def metadata(request):
        if not request.path.startswith("/lake"):
            return 200, {}, b"name" if request.path.endswith(("api/token", "/")) else json.dumps(token).encode()

    cloud.intercept = metadata
    unsigned = profile(db, f"{scheme}://lake/one.parquet")
    assert {(request.path, request.authorization) for request in cloud.requests} == {("/lake/one.parquet", "")}
    cloud.requests.clear()
    db.execute(f"SET schema_profile.{vendor}_instance_role = on")
    assert profile(db, f"{scheme}://lake/one.parquet") == unsigned
    assert {"MACHINE" in signer for signer in signers(cloud)} == {True}


def test_a_container_s_role(cloud, folder):
    (folder / "token").write_text("pod")
    keys = {"AccessKeyId": "POD", "SecretAccessKey": "s", "Token": "t", "Expiration": "2099-01-01T00:00:00Z"}
    cloud.intercept = lambda request: (200, {}, json.dumps(keys).encode()) if request.authorization == "pod" else None
    environment = cloud.environment | {"HOME": str(folder), "AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{cloud.url}/keys"}
    environment["AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"] = str(folder / "token")
    command.rows("profile", "s3://lake/one.parquet", env=environment)
    assert {request.authorization for request in cloud.requests} == {""}
    cloud.requests.clear()
    with Cluster({"schema_profile.s3_instance_role": "on"}, environment) as own, own.connect("postgres") as db:
        db.execute("CREATE EXTENSION schema_profile")
        profile(db, "s3://lake/one.parquet")
    assert {"Credential=POD/" in signer for signer in signers(cloud)} == {True}


def test_a_profile_s_role_and_region(cloud, tmp_path):
    (tmp_path / ".aws").mkdir()
    (tmp_path / ".aws/credentials").write_text("[base]\naws_access_key_id=BASE\naws_secret_access_key=hush\n")
    config = f"[profile lake]\ns3 =\n  region = no\nrole_arn = {ROLE}\nsource_profile = base\nregion = eu-west-3\n"
    (tmp_path / ".aws/config").write_text(f"{config}[profile loop]\nrole_arn = {ROLE}\nsource_profile = loop\n")
    call = "profile", "s3://lake/one.parquet"
    environment = cloud.environment | {"HOME": str(tmp_path), "AWS_PROFILE": "lake"}
    cloud.intercept = lambda request: (200, {}, GRANT) if request.method == "POST" else None
    command.rows(*call, env=environment)
    asked = cloud.requests[0]
    assert (asked.fields["Action"], asked.fields["RoleArn"]) == ("AssumeRole", ROLE)
    assert "Credential=BASE/" in asked.authorization and "/eu-west-3/sts/" in asked.authorization
    assert {"Credential=ROLE/" in signer and "/eu-west-3/s3/" in signer for signer in signers(cloud)} == {True}
    assert "has no keys to take it with" in command.error(*call, env=environment | {"AWS_PROFILE": "loop"})
    cloud.intercept = lambda _: (403, {}, b"<Error><Code>AccessDenied</Code><Message>hush</Message></Error>")
    told = command.error(*call, env=environment)
    assert "could not get S3 keys" in told and "AccessDenied" in told and "hush" not in told


def test_a_web_identity(cloud, tmp_path):
    (tmp_path / "token").write_text("a.b+c\n")
    cloud.intercept = lambda request: (200, {}, GRANT) if request.fields.get("WebIdentityToken") == "a.b+c" else None
    identity = {"AWS_ROLE_ARN": ROLE, "AWS_WEB_IDENTITY_TOKEN_FILE": str(tmp_path / "token")}
    command.rows("profile", "s3://lake/one.parquet", env=cloud.environment | identity)
    assert {"Credential=ROLE/" in signer for signer in signers(cloud)} == {True}


@pytest.mark.parametrize("variable", ["AZURE_CLIENT_SECRET", "AZURE_FEDERATED_TOKEN_FILE"])
def test_an_azure_application(cloud, tmp_path, variable):
    (tmp_path / "token").write_text("pod")
    grant = 200, {}, b'{"access_token": "APP", "expires_in": 3600}'
    cloud.intercept = lambda request: grant if request.path == "/tenant/oauth2/v2.0/token" else None
    identity = {"AZURE_CLIENT_ID": "id", "AZURE_TENANT_ID": "tenant", variable: str(tmp_path / "token")}
    command.rows("profile", "az://lake/one.parquet", env=cloud.environment | identity)
    assert signers(cloud) == {"Bearer APP"}


def test_a_google_key(cloud, tmp_path):
    private = subprocess.run(["openssl", "genrsa", "2048"], capture_output=True, text=True, check=True).stdout
    key = {"type": "service_account", "private_key": private, "private_key_id": "1", "client_email": "a@example.com"}
    (file := tmp_path / "key.json").write_text(json.dumps(key))
    call, environment = ("profile", "gs://lake/one.parquet"), {"GOOGLE_APPLICATION_CREDENTIALS": str(file)}
    command.rows(*call, env=cloud.environment | environment)
    assert {signer[:9] for signer in signers(cloud)} == {"Bearer ey"}
    for fault in {"private_key": "hush"}, {"type": "hush"}, {"disable_oauth": "hush"}:
        file.write_text(json.dumps(key | fault))
        told = command.error(*call, env=cloud.environment | environment)
        assert "Google credentials file" in told and "hush" not in told


@pytest.mark.parametrize("write_table", [lakes.delta, lakes.iceberg])
def test_a_lake_table_is_read_without_listing_its_files(db, cloud, tmp_path, write_table):
    write_table(tmp_path / "t")
    cloud.put_folder("t", tmp_path / "t")
    cloud.objects |= {f"t/0/{number}.parquet": b"dead" for number in range(PAGE_KEYS * 5)}
    assert profile(db, "gs://lake/t")["id"]["row_count"] == 3
    assert prefixes(cloud).count("t/") == 1
    cloud.objects = {key: content for key, content in cloud.objects.items() if not key.endswith(".parquet")}
    assert refusal(db, "gs://lake/t").sqlstate == "58P01"


def test_a_log_s_paths_pass_the_access_check(db, cloud, tmp_path):
    lakes.delta(tmp_path / "t")
    cloud.put_folder("t", tmp_path / "t")
    cloud.put_folder("other", tmp_path / "t")
    commit = f"t/_delta_log/{1:020}.json"
    cloud.objects[commit] = cloud.objects[commit].replace(b'"add":{"path":"', b'"add":{"path":"s3a://lake/other/')
    assert profile(db, "gs://lake/t")["id"]["row_count"] == 3
    db.execute("CREATE ROLE table_reader")
    db.execute("SET schema_profile.allowed_paths = 'gs://lake, s3://lake/t'")
    db.execute("SET ROLE table_reader")
    assert refusal(db, "gs://lake/t").sqlstate == refusal(db, "s3a://lake/t").sqlstate == "42501"


def test_discovery_finds_what_it_finds_in_a_folder(db, cloud, folder):
    lakes.delta(folder / "table")
    write(folder, "plain/day=1/a.parquet", t=["abc"])
    cloud.put_folder("all", folder)
    query = "SELECT replace(source, %s, ''), format FROM discover_sources(%s) ORDER BY 1"
    found = db.rows(query, "gs://lake/all", "gs://lake/all")
    assert [row["format"] for row in found] == ["parquet", "delta"]
    assert found == db.rows(query, folder, folder)
