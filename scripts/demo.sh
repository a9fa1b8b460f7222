#!/usr/bin/env bash
# Prints the profile of FILE (a file, a folder or a glob) and its DDL in DIALECT, syncs a table on two nights,
# then writes the report. Runs under cluster.sh.
source "$(dirname "$0")/common.sh"
shopt -s nullglob
shopt -s globstar 2>/dev/null || true

# The server has a working directory of its own, and a quoted glob keeps its tilde.
case $FILE in
    /*) source=$FILE ;;
    \~/*) source=$HOME/${FILE#*/} ;;
    *) source=$PWD/$FILE ;;
esac

# The path up to the first wildcard.
fixed_part() {
    local fixed=${source%%[*?[{]*}
    if [ -e "$source" ] || [ "$fixed" = "$source" ]; then echo "$source"; else echo "${fixed%/*}/"; fi
}

# Sets `matches` to what the source names, or a little more: the server applies the exact pattern afterwards.
find_matches() {
    local IFS= match
    matches=()
    if [ -e "$source" ]; then
        matches=("$source")
        return
    fi
    for match in ${source//\{*\}/*}; do
        if [ -e "$match" ]; then matches+=("$match"); fi
    done
}

server_can_read_matches() {
    local unreadable
    # shellcheck disable=SC2016
    unreadable=$(printf '%s\0' "$(fixed_part)" | as_server_user xargs -0 sh -c 'test -r "$0"' &&
        printf '%s\0' "${matches[@]}" |
        as_server_user xargs -0 sh -c 'find -L "$@" ! -readable' find 2>/dev/null) && [ -z "$unreadable" ]
}

# Under root the server is another user. It gets a private copy, because the user's permissions are not ours to change.
share_with_server() {
    local copy=$CLUSTER_DIR/input
    if [[ $source == */..* ]]; then source=$(realpath --canonicalize-missing "$source"); fi
    find_matches
    [ ${#matches[@]} -gt 0 ] || die "no file matches \"$source\""
    if server_can_read_matches; then return; fi

    say "The server runs as $SERVER_USER, who cannot read $source; profiling a temporary copy."
    mkdir -m 700 "$copy"
    printf '%s\0' "${matches[@]}" | xargs -0 cp --recursive --dereference --parents --reflink=auto -t "$copy"
    chown -R "$SERVER_USER" "$copy"
    source=$copy$source
}

name=$(basename "$(fixed_part)")
name=${name%%.*}
if is_root; then share_with_server; fi

run_sql() { PGCLIENTENCODING=UTF8 "$CLUSTER_BIN/psql" --no-psqlrc --quiet --pset=pager=off --set=ON_ERROR_STOP=1 "$@"; }

run_sql --set=source="$source" --set=name="${name:-demo}" --set=dialect="$DIALECT" <"$CHECKOUT/scripts/demo.sql"

# Each feed is saved a day at a time, from a copy that the server can read.
cp -R "$CHECKOUT/examples/week" "$CLUSTER_DIR/week"
chmod -R a+rX "$CLUSTER_DIR/week"
for file in "$CLUSTER_DIR"/week/*/*.parquet; do
    run_sql --set=feed="$(basename "${file%/*}")" --set=file="$file" \
        <<<"SET client_min_messages = error; SELECT save_profile(:'feed', :'file') \\gset"
done

# A feed's first file, and then its last, which has drifted.
inbox=$CLUSTER_DIR/inbox
deliveries=("$CLUSTER_DIR"/week/daily_payments/*.parquet)
mkdir -m 755 "$inbox"
cp -p "${deliveries[0]}" "$inbox"
run_sql --set=inbox="$inbox" --set=delivery="${deliveries[${#deliveries[@]} - 1]}" <"$CHECKOUT/scripts/demo_nights.sql"

mkdir -p "$CHECKOUT/target"
run_sql --no-align --tuples-only --command='SELECT render_report()' >"$CHECKOUT/target/profiles.html"
echo
say "Wrote target/profiles.html, with this profile and a week of drifting files. Open it in a browser."
