"""Reading from S3: how much of a large file is fetched, and many small files beside release 0.1.0."""

from contextlib import ExitStack
from functools import partial

from bench.context import THREADS, Context
from bench.relay import delaying_relay
from bench.report import milliseconds, print_table
from harness.cluster import CHECKOUT, Cluster
from harness.proxy import Proxy
from harness.s3 import S3Server, s3_server
from releases.build import built_release, own_target

TARGET, DELAY_SECONDS = 3, 0.02
QUERY = "SELECT * FROM profile_parquet(%s, %s)"


def run(context: Context) -> None:
    with s3_server() as server:
        _large_file(context, server)
        print(f"\nThe daily set, with {DELAY_SECONDS * 1000:g} ms added to each request; the target is {TARGET}:\n")
        _small_files(context, server)


def _large_file(context: Context, server: S3Server) -> None:
    folder = context.data_set("lineitem")
    size = sum(file.stat().st_size for file in folder.rglob("*.parquet"))
    with (
        Proxy(server.port) as proxy,
        Cluster({"schema_profile.s3_endpoint": proxy.url}, server.environment) as cluster,
        cluster.connect("postgres") as database,
    ):
        server.put_folder("bench/lineitem", folder)
        database.execute("CREATE EXTENSION schema_profile")
        if database.rows(QUERY, "s3://bench/lineitem/", {}) != database.rows(QUERY, folder, {}):
            raise SystemExit("the profile from S3 differs from that of the local files")
    fetched = sum(proxy.sizes)
    sizes = {"Size": f"{size / 1e6:.0f} MB", "Fetched": f"{fetched / 1e6:.0f} MB", "Share": f"{fetched / size:.1%}"}
    print_table([{"Set": "lineitem", "Requests": str(len(proxy.sizes)), **sizes}])


def _small_files(context: Context, server: S3Server) -> None:
    server.put_folder("bench/daily", context.data_set("daily"))
    with ExitStack() as stack:
        settings = {"schema_profile.s3_endpoint": stack.enter_context(delaying_relay(server.port, DELAY_SECONDS))}
        databases, older = [], built_release()
        for checkout, variables in (CHECKOUT, {}), (older, own_target(older)):
            cluster = stack.enter_context(Cluster(settings, server.environment | variables, checkout=checkout))
            databases.append(stack.enter_context(cluster.connect("postgres")))
            databases[-1].execute("CREATE EXTENSION schema_profile")
        if databases[0].rows(QUERY, "s3://bench/daily/", {}) != databases[1].rows(QUERY, "s3://bench/daily/", {}):
            raise SystemExit("the releases give different profiles")
        rows = []
        for label, options in {str(THREADS): {"threads": THREADS}, "8, the default": {}}.items():
            sides = [partial(database.rows, QUERY, "s3://bench/daily/", options) for database in databases]
            now, then = context.interleaved_ms(sides, 1, warm_up=0)
            times = {"profile_parquet": milliseconds(now), "Release 0.1.0": milliseconds(then)}
            rows.append({"Threads": label, **times, "Ratio": f"{then / now:.1f}"})
    print_table(rows)
