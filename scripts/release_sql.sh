#!/usr/bin/env bash
# Records this version's install script, against which the tests check the sources and later upgrades.
source "$(dirname "$0")/common.sh"

release=sql/releases/schema_profile--$(cargo_field version).sql
cd "$CHECKOUT"
if [ -e "$release" ] && [ "${FORCE:-}" != 1 ]; then
    die "$release exists, and databases may have run it. Bump the version in Cargo.toml;" \
        "or, if this version is not released yet, run \"make release-sql FORCE=1\"."
fi
mkdir -p sql/releases
scripts/install_script.sh >"$release"
echo "wrote $release"
