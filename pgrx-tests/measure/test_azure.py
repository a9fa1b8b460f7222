"""az:// and abfss:// sources, on Azurite."""

from base64 import b64encode

import pytest

from calls import profile, refusal
from harness import command
from harness.azure import ACCOUNT, azure_server
from harness.cluster import CHECKOUT, Cluster
from samples import lakes
from samples.small import write

pytestmark = pytest.mark.server_engine
ROOTS = ["az://lake", f"abfss://lake@{ACCOUNT}.dfs.core.windows.net"]
ORDERS = CHECKOUT / "examples/orders"


@pytest.fixture(scope="module")
def azure():
    with azure_server() as server:
        server.put_folder("lake/orders", ORDERS)
        yield server


@pytest.fixture(scope="module")
def cluster(azure):
    with Cluster({}, azure.address | {"AZURE_STORAGE_KEY": azure.key}) as running:
        yield running


def test_files_folders_and_globs(db, azure, folder):
    for number in range(6):
        write(folder, f"day={number % 3}/{number} é+.parquet", t=["x" * number])
    azure.put_folder("lake/many", folder)
    azure.put("lake/many/day=1")
    azure.put("lake/many-more/x.parquet", b"not Parquet")
    for root in ROOTS:
        for tail in ["", "/", "/day=[12]/*.parquet", "/day=0/3 é+.parquet", "/day=0/3 é+.parquet*"]:
            assert profile(db, f"{root}/many{tail}") == profile(db, f"{folder}{tail}")
    assert not db.warnings


def test_what_is_missing_or_cannot_be_read(db, azure):
    assert "container does not exist" in refusal(db, "az://absent/x").message_primary
    assert "no files match" in refusal(db, "az://lake/absent").message_primary
    azure.put("lake/odd/a//b.parquet", b"x")
    assert refusal(db, "az://lake/odd").message_primary == 'left out object "az://lake/odd/a//b.parquet"'


@pytest.mark.parametrize("root", ROOTS)
@pytest.mark.parametrize("write_table", [lakes.delta, lakes.iceberg])
def test_a_lake_table(db, azure, tmp_path, root, write_table):
    write_table(tmp_path / "t")
    azure.put_folder(f"lake/{tmp_path.name}", tmp_path / "t")
    rows = db.column("SELECT id FROM scan_source(%s) t (id bigint) ORDER BY 1", f"{root}/{tmp_path.name}")
    assert rows == [1, 2, 3]
    for file in (tmp_path / "t").rglob("*.parquet"):
        file.unlink()
    azure.put_folder(f"lake/{tmp_path.name}-bare", tmp_path / "t")
    assert refusal(db, f"{root}/{tmp_path.name}-bare").sqlstate == "58P01"


def test_the_command_with_each_kind_of_key(azure):
    address, expected = azure.address, command.rows("profile", ORDERS)
    connection = f"AccountName={ACCOUNT};AccountKey={azure.key};BlobEndpoint={address['AZURE_STORAGE_ENDPOINT']}/;"
    for keys in {"AZURE_STORAGE_SAS_TOKEN": azure.sas}, {"AZURE_STORAGE_CONNECTION_STRING": connection}:
        assert command.rows("profile", f"{ROOTS[1]}/orders", env=address | keys) == expected
    for keys, words in [
        ({}, "There are no Azure keys"),
        ({"AZURE_STORAGE_KEY": b64encode(b"wrong").decode()}, "access denied"),
        ({"AZURE_STORAGE_KEY": "hush!"}, "could not set up"),
        ({"AZURE_STORAGE_SAS_TOKEN": f"{azure.sas}hush"}, "access denied"),
    ]:
        told = command.error("profile", "az://lake/orders", env=address | keys)
        assert words in told and "hush" not in told
