#!/usr/bin/env bash
# Installs the last release build into the PostgreSQL that PG_CONFIG names, below DESTDIR if that is set.
source "$(dirname "$0")/common.sh"
shopt -s nullglob
umask 022

bin_dir=${DESTDIR:-}$("$PG_CONFIG" --bindir)
lib_dir=${DESTDIR:-}$("$PG_CONFIG" --pkglibdir)
share_dir=${DESTDIR:-}$("$PG_CONFIG" --sharedir)
version=$(cargo_field version)

built=${CARGO_TARGET_DIR:-$CHECKOUT/target}/release/libschema_profile.so
library=schema_profile.so
if [ "$(uname)" = Darwin ]; then
    built=${built%.so}.dylib
    [ "$(pg_major)" -lt 16 ] || library=schema_profile.dylib
fi
command=${built%/*}/schema-profile
for file in "$built" "$command"; do
    [ -f "$file" ] || die "there is no release build at $file; run \"make build\""
done

can_create_in() {
    local folder=$1
    while [ ! -e "$folder" ]; do folder=$(dirname "$folder"); done
    [ -w "$folder" ]
}

# Writes standard input to a file, by rename: overwriting a loaded library would crash the backends that map it.
put() {
    local mode=$1 folder=$2 name=$3 sudo=
    if ! can_create_in "$folder"; then
        have sudo || die "cannot write to $folder, and sudo is not installed"
        sudo=sudo
    fi
    $sudo mkdir -p "$folder"
    $sudo tee "$folder/.$name.new" >/dev/null
    $sudo chmod "$mode" "$folder/.$name.new"
    $sudo mv -f "$folder/.$name.new" "$folder/$name"
    echo "installed $folder/$name"
}

# The library starts the copy beside itself as its worker. The other is for people.
put 755 "$lib_dir" schema-profile <"$command"
put 755 "$bin_dir" schema-profile <"$command"
put 755 "$lib_dir" "$library" <"$built"
"$CHECKOUT/scripts/install_script.sh" | put 644 "$share_dir/extension" "schema_profile--$version.sql"
for upgrade in "$CHECKOUT"/sql/schema_profile--*--*.sql; do
    put 644 "$share_dir/extension" "${upgrade##*/}" <"$upgrade"
done
if [ -f "$CHECKOUT/sql/uninstall.sql" ]; then
    put 644 "$share_dir/schema_profile" uninstall.sql <"$CHECKOUT/sql/uninstall.sql"
fi
# Last, so that the server never offers a version whose files are missing.
sed "s/@CARGO_VERSION@/$version/" "$CHECKOUT/schema_profile.control" |
    put 644 "$share_dir/extension" schema_profile.control
