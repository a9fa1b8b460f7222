#!/usr/bin/env bash
# Usage: engine.sh trino|databend|seaweedfs|azurite|qsv|dbt
#
# Prints the folder of an engine for the tests or benchmarks, after fetching it into target/engines if need be.
# TRINO_PREFIX, DATABEND_PREFIX, SEAWEEDFS_PREFIX, AZURITE_PREFIX, QSV_PREFIX and DBT_PREFIX name existing ones.
source "$(dirname "$0")/common.sh"

name=${1:?name an engine}
variable=${name^^}_PREFIX
prefix=${!variable:-$CHECKOUT/target/engines/$name}

fetch() {
    have micromamba || die "install micromamba (https://mamba.readthedocs.io) or set $variable, then run this again"
    say "Installing $name into $prefix"
    rm -rf "$prefix"
    from_conda_forge "$prefix" "$@"
}

if [ -z "${!variable:-}" ] && [ ! -f "$prefix/.complete" ]; then
    case $name in
        trino) fetch trino-server=434 openjdk=17 ;;
        seaweedfs) fetch seaweedfs=4.18 ;;
        azurite)
            have npm || die "install Node.js 20 with npm or set $variable, then run this again"
            npm install --prefix "$prefix" --no-audit --no-fund --ignore-scripts azurite@3.35.0
            ;;
        qsv) fetch qsv=14.0.0 ;;
        dbt)
            # Installing dbt-core 1.12 downloads a parser from outside PyPI.
            python3 -m venv "$prefix"
            "$prefix/bin/pip" install --quiet --disable-pip-version-check --no-compile dbt-core==1.11.17 dbt-duckdb==1.11.1
            ;;
        databend)
            fetch python=3.12 pip
            "$prefix/bin/pip" install --quiet --disable-pip-version-check databend==1.2.895 \
                "$(grep '^pyarrow==' "$CHECKOUT/requirements.txt")"
            ;;
        *) die "unknown engine \"$name\"" ;;
    esac >&2
    touch "$prefix/.complete"
fi
printf '%s\n' "$prefix"
