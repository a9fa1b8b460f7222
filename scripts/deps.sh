#!/usr/bin/env bash
# Usage: deps.sh NEED...    where a need is build, rust, server, python, maturin, jdbc, browser, mariadb or linters
#
# Installs what is missing on Debian and Ubuntu, as root or through sudo. Elsewhere it names what is missing.
source "$(dirname "$0")/common.sh"
source "$CHECKOUT/scripts/apt.sh"

MAJORS=(18 17 16 15)
PYTHON=${PYTHON:-python3}
VENV=$CHECKOUT/target/venv

needs=" $* "
# The extension needs all that the command does.
if [[ $needs == *" build "* ]]; then needs+="rust "; fi
missing=()
packages=()

needed() { [[ $needs == *" $1 "* ]]; }

# Usage: lacks DESCRIPTION [DEBIAN_PACKAGE]...
lacks() {
    missing+=("$1")
    packages+=("${@:2}")
}

pg_config_works() { "$PG_CONFIG" --version >/dev/null 2>&1; }

pg_has() { pg_config_works && [ -e "$("$PG_CONFIG" "$1")/$2" ]; }

# Sets `major` to the PostgreSQL whose packages supply what PG_CONFIG lacks; to nothing if packages cannot.
choose_packaged_major() {
    local place=$PG_CONFIG
    major=
    if pg_config_works; then place=$("$PG_CONFIG" --bindir); fi
    if [[ $place =~ ^/usr/lib/postgresql/([0-9]+)/bin ]]; then
        major=${BASH_REMATCH[1]}
    elif [ "$place" = pg_config ] && can_use_apt; then
        for major in "${MAJORS[@]}"; do [ ! -x "/usr/lib/postgresql/$major/bin/postgres" ] || return 0; done
        apt_update
        for major in "${MAJORS[@]}"; do ! apt_offers "postgresql-$major" || return 0; done
        die "this release has no PostgreSQL 15 to 18; add https://wiki.postgresql.org/wiki/Apt and run this again"
    fi
}

check_postgresql() {
    if pg_config_works && [[ " ${MAJORS[*]} " != *" $(pg_major) "* ]]; then
        die "$PG_CONFIG is PostgreSQL $(pg_major); set PG_CONFIG to the pg_config of version 15 to 18"
    fi
    choose_packaged_major
    pg_has --includedir-server postgres.h ||
        lacks "PostgreSQL's server headers and pg_config (PG_CONFIG is \"$PG_CONFIG\")" \
            ${major:+"postgresql-server-dev-$major" postgresql-common}
    if needed server && ! { pg_has --bindir postgres && pg_has --bindir psql; }; then
        lacks "the PostgreSQL server and psql" ${major:+"postgresql-$major"}
    fi
}

have_libclang() {
    local pattern
    [ -z "${LIBCLANG_PATH:-}" ] || return 0
    if [ -f /etc/debian_version ]; then
        # The bare library, which other packages pull in, lacks clang's own headers.
        compgen -G '/usr/lib/llvm-*/lib/libclang.so' >/dev/null
    else
        for pattern in /usr/{,local/}lib{,64}/{,'llvm*/lib*/'}'libclang.so*'; do
            ! compgen -G "$pattern" >/dev/null || return 0
        done
        have clang
    fi
}

venv_is_current() { cmp -s "$CHECKOUT/requirements.txt" "$VENV/requirements.txt"; }

find_missing() {
    missing=() packages=()
    if needed build; then
        check_postgresql
        have_libclang || lacks libclang libclang-dev
    fi
    if needed rust; then
        have cc || lacks "a C compiler" build-essential
        if ! rust_is_recent && ! have rustup; then
            if ! can_use_apt; then
                lacks "Rust $(cargo_field rust-version) or later (https://rustup.rs)"
            elif ! have curl || [ ! -f /etc/ssl/certs/ca-certificates.crt ]; then
                lacks "curl, to fetch Rust" curl ca-certificates
            fi
        fi
    fi
    if { needed python || needed maturin; } && ! venv_is_current; then
        "$PYTHON" -c 'import ensurepip, venv' 2>/dev/null || lacks "Python with venv" python3 python3-venv
    fi
    if needed mariadb; then
        # The core package has the server without a service.
        PATH=$PATH:/usr/sbin have mariadbd || lacks "MariaDB's server (or set MARIADBD)" mariadb-server-core
        have my_print_defaults || lacks "MariaDB's my_print_defaults" mariadb-client-core
    fi
    if needed browser; then
        have chromium || have chromium-browser || lacks "Chromium, on the PATH" chromium
    fi
    if needed jdbc; then
        javac -version >/dev/null 2>&1 || lacks "a JDK, 17 or later" default-jdk-headless
        [ -f /usr/share/java/postgresql.jar ] ||
            lacks "PostgreSQL's JDBC driver, as /usr/share/java/postgresql.jar" libpostgresql-jdbc-java
    fi
}

install_rust() {
    local version
    version=$(cargo_field rust-version)
    say "Installing Rust $version"
    if have rustup; then
        rustup toolchain install "$version" --profile minimal --component rustfmt --no-self-update
    else
        curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs |
            sh -s -- -y --no-modify-path --profile minimal --component rustfmt --default-toolchain "$version"
    fi
}

install_linters() {
    if cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1; then return; fi
    have rustup || die "rustfmt and clippy are missing"
    rustup component add rustfmt clippy
}

# Usage: pip_install ARGUMENT...
pip_install() {
    "$PYTHON" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        die "Python 3.11 or later is missing; name one with PYTHON=path"
    say "Installing Python packages into $VENV"
    [ -x "$VENV/bin/pip" ] || "$PYTHON" -m venv "$VENV"
    "$VENV/bin/pip" install --quiet --disable-pip-version-check "$@"
}

install_python_packages() {
    pip_install --requirement "$CHECKOUT/requirements.txt"
    cp "$CHECKOUT/requirements.txt" "$VENV/requirements.txt"
}

choose_rust
find_missing
if [ ${#packages[@]} -gt 0 ] && can_use_apt; then
    apt_install "${packages[@]}"
    find_missing
fi
if [ ${#missing[@]} -gt 0 ]; then
    die "install these, then run this again:$(printf '\n  - %s' "${missing[@]}")"
fi

if needed rust && ! rust_is_recent; then install_rust; fi
if needed linters; then install_linters; fi
if needed python && ! venv_is_current; then install_python_packages; fi
if needed maturin && ! venv_is_current; then pip_install "$(grep '^maturin==' "$CHECKOUT/requirements.txt")"; fi
