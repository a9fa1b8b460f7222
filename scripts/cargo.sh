#!/usr/bin/env bash
# Usage: cargo.sh SUBCOMMAND [ARGUMENT]...
#
# Runs cargo with a recent enough Rust, for the PostgreSQL that PG_CONFIG names. cargo-pgrx is not needed.
source "$(dirname "$0")/common.sh"
choose_rust

# Not PG_CONFIG itself, which may be a wrapper: pgrx regenerates its bindings only when this path changes.
PGRX_PG_CONFIG_PATH=$("$PG_CONFIG" --bindir)/pg_config
[ -x "$PGRX_PG_CONFIG_PATH" ] || PGRX_PG_CONFIG_PATH=$(command -v "$PG_CONFIG")
export PGRX_PG_CONFIG_PATH
feature=pg$(pg_major)

cd "$CHECKOUT"
case "$*" in
    fmt*) exec cargo "$@" ;;
    *) exec cargo "$1" --locked --no-default-features --features "$feature" "${@:2}" ;;
esac
