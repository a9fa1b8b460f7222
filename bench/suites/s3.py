"""The requests that `profile_parquet` makes of an S3 server, and the share of the bytes that it fetches."""

from bench.context import Context
from bench.report import print_table
from harness.cluster import Cluster
from harness.proxy import Proxy
from harness.s3 import s3_server

QUERY = "SELECT * FROM profile_parquet(%s)"


def run(context: Context) -> None:
    folder = context.data_set("lineitem")
    size = sum(file.stat().st_size for file in folder.rglob("*.parquet"))
    with (
        s3_server() as server,
        Proxy(server.port) as proxy,
        Cluster({"schema_profile.s3_endpoint": proxy.url}, server.environment) as cluster,
        cluster.connect("postgres") as database,
        context.new_database() as local,
    ):
        server.put_folder("bench/lineitem", folder)
        database.execute("CREATE EXTENSION schema_profile")
        if database.rows(QUERY, "s3://bench/lineitem/") != local.rows(QUERY, folder):
            raise SystemExit("the profile from S3 differs from that of the local files")
    fetched = sum(proxy.sizes)
    sizes = {"Size": f"{size / 1e6:.0f} MB", "Fetched": f"{fetched / 1e6:.0f} MB", "Share": f"{fetched / size:.1%}"}
    print_table([{"Set": "lineitem", "Requests": str(len(proxy.sizes)), **sizes}])
