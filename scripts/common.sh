# shellcheck shell=bash disable=SC2034
# Sourced by every script here.
set -euo pipefail

CHECKOUT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PG_CONFIG=${PG_CONFIG:-pg_config}
# A Rust that deps.sh has just installed is not on the caller's PATH yet.
PATH=${CARGO_HOME:-${HOME:-}/.cargo}/bin:$PATH

say() { printf '%s\n' "$*" >&2; }

die() {
    say "error: $*"
    exit 1
}

have() { command -v "$1" >/dev/null; }

is_root() { [ "$(id -u)" = 0 ]; }

# Prints a top-level string of Cargo.toml, such as "version".
cargo_field() { sed -n "s/^$1 = \"\(.*\)\"/\1/p" "$CHECKOUT/Cargo.toml" | head -n 1; }

pg_major() { "$PG_CONFIG" --version | sed -E 's/^PostgreSQL ([0-9]+).*/\1/'; }

rust_is_recent() {
    local found wanted
    wanted=$(cargo_field rust-version)
    found=$(cargo --version 2>/dev/null | cut -d' ' -f2) || return 1
    [ "$(printf '%s\n' "$wanted" "$found" | sort -V | head -n 1)" = "$wanted" ]
}

# Where the default Rust is too old, turns to the one that deps.sh adds beside it. The user's default stays as it is.
choose_rust() {
    if ! rust_is_recent; then
        RUSTUP_TOOLCHAIN=$(cargo_field rust-version)
        export RUSTUP_TOOLCHAIN RUSTUP_AUTO_INSTALL=0
    fi
}

# PostgreSQL refuses to run as root. "nobody" rather than "postgres", which owns the machine's real clusters.
SERVER_USER=nobody

# Runs a command as the user of throwaway servers, from a folder which that user may enter.
as_server_user() (
    cd /
    if ! is_root; then
        exec "$@"
    elif have setpriv; then
        exec setpriv --reuid="$SERVER_USER" --regid="$(id -g "$SERVER_USER")" --clear-groups -- "$@"
    else
        exec sudo -u "$SERVER_USER" -- "$@"
    fi
)

# Usage: from_conda_forge PREFIX PACKAGE...
from_conda_forge() { micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"; }
