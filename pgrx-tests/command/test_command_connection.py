"""How `schema-profile sync` reaches its server. Every call names the throwaway cluster, or a socket of the test's."""

import itertools
import os
import socket
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from harness.cluster import Cluster
from harness.command import run
from harness.process import wait_until
from scanning import write_as

PASSWORD = "s3:cr\\et 'x"
RULES = """
local all postgres trust
local all either scram-sha-256
host all either 127.0.0.1/32 scram-sha-256
hostssl all secure 127.0.0.1/32 trust
hostnossl all plain 127.0.0.1/32 trust
hostssl all holder 127.0.0.1/32 cert
"""
TABLE = """
CREATE TABLE {0} (id int, who text DEFAULT session_user, mark text DEFAULT current_setting('my.mark', true),
                  tls bool DEFAULT uses_tls());
ALTER TABLE {0} OWNER TO loaders"""
NUMBERS = itertools.count()


def certify(folder, name, common_name, issuer=None, other_name=None):
    """Writes NAME.crt and NAME.key. Without an issuer it is its own authority."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])
    signer, signing_key = issuer or (subject, key)
    now, day = datetime.now(UTC), timedelta(days=1)
    draft = x509.CertificateBuilder(
        signer, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
    )
    draft = draft.add_extension(x509.BasicConstraints(ca=not issuer, path_length=None), critical=True)
    if other_name:
        draft = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName(other_name)]), critical=False)
    pem = serialization.Encoding.PEM
    (folder / f"{name}.crt").write_bytes(draft.sign(signing_key, hashes.SHA256()).public_bytes(pem))
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / f"{name}.key").write_bytes(private)
    (folder / f"{name}.key").chmod(0o600)
    return subject, key


def present(server, name):
    """Has the server show that certificate."""
    owner = server.data_dir.stat()
    os.chown(server.files / f"{name}.key", owner.st_uid, owner.st_gid)
    with server.connect("postgres") as admin:
        for setting, value in ("cert", f"{name}.crt"), ("key", f"{name}.key"), ("ca", "ca.crt"):
            admin.execute(f"ALTER SYSTEM SET ssl_{setting}_file = %s", server.files / value)
        admin.execute("ALTER SYSTEM SET ssl = on")
        admin.execute("SELECT pg_reload_conf()")
        wait_until(lambda: admin.value("SHOW ssl_cert_file").endswith(f"{name}.crt"))


@pytest.fixture(scope="module")
def server():
    with Cluster() as cluster, cluster.connect("postgres") as admin:
        cluster.files = files = cluster.make_folder()
        authority = certify(files, "ca", "authority")
        certify(files, "server", "other.test", authority, "db.test"), certify(files, "holder", "holder", authority)
        certify(files, "own", "db.test")
        write_as("parquet", files / "source", "a", id=[1])
        admin.execute("CREATE ROLE loaders; GRANT CREATE ON SCHEMA public TO loaders")
        for role in "either", "secure", "plain", "holder":
            admin.execute(f"CREATE ROLE {role} LOGIN IN ROLE loaders PASSWORD %s", PASSWORD)
            admin.execute(f"ALTER ROLE {role} SET role = loaders")
        admin.execute("""CREATE FUNCTION uses_tls() RETURNS bool SECURITY DEFINER
                         RETURN (SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid())""")
        (cluster.data_dir / "pg_hba.conf").write_text(RULES)
        present(cluster, "server")
        yield cluster


@pytest.fixture
def attempt(server, tmp_path):
    def sync(into, status=0, **variables):
        """Who loaded the row, whether by TLS, the mark and the warnings. Or the error."""
        name = f"t{next(NUMBERS)}"
        own = {"HOME": tmp_path, "PGHOST": "127.0.0.1", "PGPORT": server.port, "PGDATABASE": "postgres"} | variables
        with server.connect("postgres") as admin:
            admin.execute(TABLE.format(name))
            arguments = ["sync", server.files / "source", "--into", into, "--table", name]
            done = run(*arguments, status=status, env={key: str(value) for key, value in own.items()}, cwd=server.files)
            assert "s3" not in done.stdout + done.stderr.replace(str(server.files.parent), "")
            loaded = admin.execute(f"SELECT who, tls, mark FROM {name}").fetchone()
        return done.stderr if status else (*loaded, done.stderr)

    return sync


def test_the_text_wins_over_the_service_and_that_over_the_variables(server, attempt, tmp_path):
    assert attempt("", PGUSER="secure", PGOPTIONS="-c my.mark=a") == ("secure", True, "a", "")
    assert attempt("user = secure options='-c my.mark=\\'b'", PGUSER="plain")[::2] == ("secure", "'b")
    url = f"postgresql://secure@127.0.0.1:{server.port}/postgres?options=-c%20my.mark%3Dc"
    assert attempt(url, PGDATABASE="none")[2] == "c"
    (tmp_path / ".pg_service.conf").write_text("[a]\nuser=none\n[b]\n# note\nuser=plain\n[c]\nuser=none\n")
    assert attempt("postgres", PGSERVICE="b", PGUSER="secure")[0] == "plain"
    by_socket = f"postgresql://either@{quote(str(tmp_path), '')},{quote(str(server.socket_dir), '')}?port={server.port}"
    assert attempt(by_socket, PGPASSWORD=PASSWORD, PGSSLMODE="verify-full")[:2] == ("either", False)


def test_the_password_file_is_read_as_libpq_reads_it(server, attempt, tmp_path):
    assert "PGPASSWORD" in attempt("user=either", 2)
    escaped = PASSWORD.replace("\\", "\\\\").replace(":", "\\:")
    file = tmp_path / ".pgpass"
    file.write_text(f"#*:*:*:*:no\n*:1:*:*:no\n\\*:*:*:*:no\n127.0.0.1:{server.port}:*:either:{escaped}\n*:*:*:*:no\n")
    assert "group or world access" in attempt("user=either", 2)
    file.chmod(0o600)
    assert attempt("user=either channel_binding=require") == ("either", True, None, "")
    assert "28P01" in attempt("user=either", 2, PGPASSWORD="s3wrong")
    assert attempt("user=either", PGPASSFILE=file.rename(tmp_path / "other"))[0] == "either"


def test_a_password_in_the_argument_is_warned_of_and_never_shown(attempt):
    assert "has a password" in attempt(f"postgresql://either:{quote(PASSWORD, '')}@127.0.0.1")[3]
    for into in "postgresql://either:s3/x@127.0.0.1", "password='s3", "password=a s3=b", "either:s3@127.0.0.1":
        assert "connection" in attempt(into, 2)


@pytest.mark.parametrize(
    ("into", "outcome"),
    [
        ("user=either", True),
        ("user=plain", False),
        ("user=either sslrootcert=own.crt", False),
        ("user=either sslmode=allow", False),
        ("user=secure sslmode=allow", True),
        ("user=secure sslmode=disable", "28000"),
        ("user=plain sslmode=require", "28000"),
        ("user=either sslmode=require sslrootcert=own.crt", "UnknownIssuer"),
        ("user=either sslmode=verify-ca", "does not exist"),
        ("user=either sslmode=verify-ca sslrootcert=ca.crt", True),
        ("user=either sslmode=verify-ca sslrootcert=own.crt", "UnknownIssuer"),
        ("user=either sslmode=verify-full sslrootcert=ca.crt", "not valid for name"),
        ("user=either sslmode=verify-full sslrootcert=ca.crt host=other.test hostaddr=127.0.0.1", "not valid for name"),
        ("user=either sslmode=verify-full sslrootcert=ca.crt host=db.test hostaddr=127.0.0.1", True),
        ("user=either sslrootcert=system", "UnknownIssuer"),
        ("user=holder sslcert=holder.crt sslkey=holder.key", True),
        ("user=either sslmode=sure", "verify-full"),
        ("user=either sslcrl=list", '"sslcrl"'),
    ],
)
def test_each_sslmode_means_what_it_does_in_libpq(attempt, into, outcome):
    if isinstance(outcome, str):
        assert outcome in attempt(into, 2, PGPASSWORD=PASSWORD)
    else:
        assert attempt(into, PGPASSWORD=PASSWORD)[1] is outcome


def test_a_self_signed_certificate_is_its_own_authority(server, attempt):
    present(server, "own")
    try:
        strict = {"PGSSLMODE": "verify-full", "PGSSLROOTCERT": "own.crt", "PGHOSTADDR": "127.0.0.1"}
        assert attempt("user=secure host=db.test", **strict)[1]
        assert "certificate" in attempt("user=secure host=other.test", 2, **strict)
    finally:
        present(server, "server")


def test_a_server_that_never_answers_is_given_up(attempt):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "timeout expired" in attempt("user=either", 2, PGPORT=silent.getsockname()[1], PGCONNECT_TIMEOUT=1)
