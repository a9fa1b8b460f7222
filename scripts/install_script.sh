#!/usr/bin/env bash
# Prints the script that CREATE EXTENSION runs.
source "$(dirname "$0")/common.sh"
export LC_ALL=C # The order of the parts must not depend on the locale.
cat "$CHECKOUT"/sql/extension/*.sql
