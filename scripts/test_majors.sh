#!/usr/bin/env bash
# Usage: test_majors.sh [MAJOR]...
#
# Builds for each PostgreSQL but the one that PG_CONFIG names, and runs the SQL tests whose outcome may depend on it.
source "$(dirname "$0")/common.sh"
cd "$CHECKOUT"

tested=$(pg_major)
failed=()
for major in "$@"; do
    [ "$major" != "$tested" ] || continue
    say "== PostgreSQL $major"
    scripts/with_major.sh "$major" scripts/cargo.sh build --release &&
        scripts/with_major.sh "$major" target/venv/bin/pytest -n "${WORKERS:-2}" --dist loadfile \
            -m 'not (foreign_engine or server_engine or browser or packaging)' ||
        failed+=("$major")
done
[ ${#failed[@]} = 0 ] || die "failed on PostgreSQL ${failed[*]}"
