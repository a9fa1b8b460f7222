#!/usr/bin/env bash
# Usage: with_major.sh MAJOR COMMAND [ARGUMENT]...
#
# Runs a command with PG_CONFIG naming that PostgreSQL, and with a target folder of its own. The PostgreSQL is the one
# that PG<MAJOR>_CONFIG names, else an installed one, else conda-forge's, which is fetched into target/.
source "$(dirname "$0")/common.sh"
[[ $# -ge 2 && $1 =~ ^1[5-8]$ ]] || die "usage: with_major.sh 15|16|17|18 COMMAND [ARGUMENT]..."

major=$1
variable=PG${major}_CONFIG
shared=${CARGO_TARGET_DIR:-$CHECKOUT/target}
export CARGO_TARGET_DIR=$shared/pg$major
fetched=$CARGO_TARGET_DIR/postgresql

is_complete() { [ -x "$1" ] && [ -x "$("$1" --bindir)/postgres" ] && [ -f "$("$1" --includedir-server)/postgres.h" ]; }

find_or_fetch() {
    for PG_CONFIG in {"/usr/lib/postgresql/$major","/usr/pgsql-$major","$fetched"}/bin/pg_config; do
        if is_complete "$PG_CONFIG"; then return; fi
    done
    have micromamba || die "PostgreSQL $major is not installed, and micromamba, which would fetch it, is missing." \
        "Install either, or set $variable to that version's pg_config."
    say "Fetching PostgreSQL $major from conda-forge into $fetched"
    from_conda_forge "$fetched" "postgresql=$major"
}

# conda-forge builds against an old glibc, so its headers may ask for xlocale.h, which glibc 2.26 merged into locale.h.
add_conda_headers() {
    local stand_in=$fetched/include/server
    # Only for an install that is not ours to write in: a new C_INCLUDE_PATH rebuilds every crate that has C in it.
    if [ "$PG_CONFIG" != "$fetched/bin/pg_config" ]; then
        stand_in=$CARGO_TARGET_DIR/include
        export C_INCLUDE_PATH=$stand_in${C_INCLUDE_PATH:+:$C_INCLUDE_PATH}
    fi
    mkdir -p "$stand_in"
    # Written once: a newer header would make pgrx regenerate its bindings.
    [ -f "$stand_in/xlocale.h" ] || echo '#include <locale.h>' >"$stand_in/xlocale.h"
}

if [ -n "${!variable:-}" ]; then PG_CONFIG=${!variable}; else find_or_fetch; fi
export PG_CONFIG
[ "$(pg_major)" = "$major" ] || die "$PG_CONFIG is not PostgreSQL $major"
if [ "$(uname)" = Linux ] && [ -d "$("$PG_CONFIG" --bindir)/../conda-meta" ]; then add_conda_headers; fi
# Only pgrx and the extension depend on the version, so a copy of the usual build spares the rest.
if [ ! -d "$CARGO_TARGET_DIR/release" ] && [ -d "$shared/release" ]; then
    mkdir -p "$CARGO_TARGET_DIR"
    cp -Rp "$shared/release" "$CARGO_TARGET_DIR"
fi
exec "${@:2}"
