#!/usr/bin/env bash
# Usage: wheel.sh [FOLDER]
#
# Builds the command, and packs it as a wheel that pip installs. pyproject.toml describes it.
source "$(dirname "$0")/common.sh"
choose_rust

output=$(realpath -m "${1:-${CARGO_TARGET_DIR:-$CHECKOUT/target}/package}")
cd "$CHECKOUT"
exec target/venv/bin/maturin build --release --out "$output"
