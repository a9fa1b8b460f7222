#!/usr/bin/env bash
# Usage: cluster.sh [-c SETTING=VALUE]... COMMAND [ARGUMENT]...
#
# Runs a command beside a throwaway cluster that has the last release build, then removes the cluster. The server is a
# private copy of the PostgreSQL that PG_CONFIG names, so nothing is installed into that one. The command gets PGHOST,
# PGPORT, PGUSER and PGDATA, and CLUSTER_DIR (removed afterwards), CLUSTER_BIN and CLUSTER_LOG.
source "$(dirname "$0")/common.sh"
shopt -s nullglob

settings=()
while [ "${1:-}" = -c ] && [ $# -ge 2 ]; do
    settings+=("$2")
    shift 2
done
[ $# -gt 0 ] || die "usage: cluster.sh [-c SETTING=VALUE]... COMMAND [ARGUMENT]..."

# PGHOSTADDR, PGSERVICE and their like could send a client to someone's real server.
for name in $(compgen -e); do
    case $name in PG[A-Z]*) unset "$name" ;; esac
done

# Prints a new folder that the server's user can reach, with a path short and plain enough for a socket.
make_cluster_dir() {
    local parent=${TMPDIR:-/tmp} folder
    [[ $parent =~ ^/[A-Za-z0-9_./-]{1,55}$ ]] && as_server_user test -x "$parent" || parent=/tmp
    folder=$(mktemp -d "${parent%/}/schema_profile.XXXXXX")
    chmod 755 "$folder"
    (cd "$folder" && pwd -P)
}

remove_cluster() {
    trap '' HUP INT TERM PIPE
    # A server that is still starting has no PID file yet.
    wait
    if [ -f "$PGDATA/postmaster.pid" ]; then
        as_server_user "$CLUSTER_BIN/pg_ctl" stop --silent --mode=immediate || true
    fi
    is_root || chmod -R u+rwX "$CLUSTER_DIR" || true
    rm -rf "$CLUSTER_DIR"
}

# Links what the copy of a folder still lacks. An installed schema_profile stays out, so that it is neither loaded
# nor written to through a link.
mirror() {
    local entry links=()
    mkdir -p "$copy$1"
    for entry in "$1"/*; do
        [[ ${entry##*/} == schema[_-]profile* || -e $copy$entry ]] || links+=("$entry")
    done
    [ ${#links[@]} -gt 0 ] || return 0
    if as_server_user test -x "$1"; then
        ln -s "${links[@]}" "$copy$1"
    else
        cp -RL "${links[@]}" "$copy$1"
    fi
}

# conda's server does not look beside itself: its prefix is written into it at install, padded with zeros to 255 bytes.
# The copy gets its own prefix in the same way.
move_conda_prefix() {
    OLD=${bin_dir%/*} ROOT=$copy perl -0777 -pi -e \
        '$room = length $ENV{ROOT}; s{(\Q$ENV{OLD}\E/[^\0]*)\0{$room}(?=\0)}{$ENV{ROOT}$1}g' "$CLUSTER_BIN/postgres"
}

# PostgreSQL finds share/ and lib/ relative to its executable, after resolving links: hence copies of the programs.
copy_postgresql() (
    umask 022
    mkdir -p "$CLUSTER_BIN"
    cp "$bin_dir"/{postgres,initdb,pg_ctl} "$CLUSTER_BIN"
    if [ -d "$bin_dir/../conda-meta" ]; then move_conda_prefix; fi
    mirror "$bin_dir"
    mirror "$("$PG_CONFIG" --sharedir)/extension"
    mirror "$("$PG_CONFIG" --sharedir)"
    mirror "$("$PG_CONFIG" --pkglibdir)"
    # Some builds also find their shared libraries relative to the executable.
    if [ "$("$PG_CONFIG" --libdir)" = "${bin_dir%/*}/lib" ]; then mirror "${bin_dir%/*}/lib"; fi
    DESTDIR=$copy "$CHECKOUT/scripts/install.sh" >/dev/null
)

fail_with_log() {
    cat "$CLUSTER_LOG" >&2
    die "$1"
}

create_cluster() {
    local setting
    mkdir -m 700 "$PGDATA" "$PGHOST"
    touch "$CLUSTER_LOG"
    if is_root; then chown "$SERVER_USER" "$PGDATA" "$PGHOST" "$CLUSTER_LOG"; fi
    as_server_user "$CLUSTER_BIN/initdb" --username="$PGUSER" --auth=trust --encoding=UTF8 --locale=C --no-sync \
        >"$CLUSTER_LOG" 2>&1 || fail_with_log "could not create the throwaway cluster"
    for setting in listen_addresses=127.0.0.1 "unix_socket_directories=$PGHOST" fsync=off timezone=UTC \
        ${settings[@]+"${settings[@]}"}; do
        printf "%s = '%s'\n" "${setting%%=*}" "$(printf %s "${setting#*=}" | sed "s/['\\]/&&/g")"
    done >>"$PGDATA/postgresql.conf"
}

# Only binding a port proves that it is free, so a taken one means another try.
start_server() {
    for _ in {1..20}; do
        export PGPORT=$((20000 + RANDOM % 12000))
        : >"$CLUSTER_LOG"
        # In the background, where Ctrl-C does not reach it, so that remove_cluster finds the server fully started.
        as_server_user "$CLUSTER_BIN/pg_ctl" start --silent --log="$CLUSTER_LOG" >/dev/null 2>&1 &
        if wait $!; then return; fi
        grep -q 'could not bind' "$CLUSTER_LOG" || break
    done
    fail_with_log "could not start the throwaway cluster"
}

bin_dir=$("$PG_CONFIG" --bindir)
[ -x "$bin_dir/postgres" ] || die "there is no PostgreSQL server in $bin_dir"

CLUSTER_DIR=$(make_cluster_dir)
copy=$CLUSTER_DIR/postgresql
export CLUSTER_DIR CLUSTER_BIN=$copy$bin_dir CLUSTER_LOG=$CLUSTER_DIR/server.log
export PGDATA=$CLUSTER_DIR/data PGHOST=$CLUSTER_DIR/socket PGUSER=postgres
trap remove_cluster EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

copy_postgresql
create_cluster
start_server
"$@"
