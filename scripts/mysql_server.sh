#!/usr/bin/env bash
# Usage: mysql_server.sh mysql|mariadb PORT
#
# Runs a throwaway server on loopback until standard input ends, and prints its root password once it is ready. The server
# is the one that MYSQLD or MARIADBD names, else conda-forge's MySQL, fetched into target/, or the packaged MariaDB.
source "$(dirname "$0")/common.sh"
[[ $# = 2 && $1 =~ ^(mysql|mariadb)$ ]] || die "usage: mysql_server.sh mysql|mariadb PORT"

fetch_mysql() {
    local prefix=$CHECKOUT/target/mysql
    MYSQLD=$prefix/bin/mysqld
    [ ! -x "$MYSQLD" ] || return 0
    have micromamba || die "micromamba, which would fetch MySQL, is missing. Install it, or set MYSQLD to MySQL's mysqld."
    say "Fetching MySQL from conda-forge into $prefix"
    from_conda_forge "$prefix" mysql-server=9 >&2
}

install_mariadb() {
    "$CHECKOUT/scripts/deps.sh" mariadb >&2
    MARIADBD=$(PATH=$PATH:/usr/sbin command -v mariadbd)
}

clean_up() {
    if [ -n "${pid:-}" ] && kill -KILL "$pid" 2>/dev/null; then wait "$pid" 2>/dev/null || true; fi
    rm -rf "$folder"
}

fail() { die "$(cat "$folder/log")"$'\n'"$1 did not start"; }

folder=$(mktemp -d)
trap clean_up EXIT
password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
echo "ALTER USER root@localhost IDENTIFIED BY '$password';" >"$folder/init.sql"
options=(--no-defaults --datadir="$folder/data")
if is_root; then
    chown -R "$SERVER_USER" "$folder"
    options+=(--user="$SERVER_USER")
fi

if [ "$1" = mysql ]; then
    [ -n "${MYSQLD:-}" ] || fetch_mysql
    "$MYSQLD" "${options[@]}" --initialize-insecure >"$folder/log" 2>&1 || fail "$1"
    server=("$MYSQLD" "${options[@]}" --mysqlx=OFF --local-infile=ON --skip-log-bin --performance-schema=OFF)
else
    [ -n "${MARIADBD:-}" ] || install_mariadb
    base=$(dirname "$MARIADBD")/..
    "$base/bin/mariadb-install-db" "${options[@]}" --basedir="$base" --skip-test-db --force >"$folder/log" 2>&1 || fail "$1"
    server=("$MARIADBD" "${options[@]}")
fi

"${server[@]}" --init-file="$folder/init.sql" --bind-address=127.0.0.1 --port="$2" --socket="$folder/socket" \
    --pid-file="$folder/pid" --innodb-flush-log-at-trx-commit=0 </dev/null >"$folder/log" 2>&1 &
pid=$!
until grep -q 'ready for connections' "$folder/log"; do
    kill -0 "$pid" 2>/dev/null || fail "$1"
    sleep 0.1
done
echo "$password"
read -r _ || true
