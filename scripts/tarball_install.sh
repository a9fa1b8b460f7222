#!/bin/sh
# The tarball's install.sh. Installs into the PostgreSQL that PG_CONFIG names, below DESTDIR if that is set.
set -eu
umask 022
major=@MAJOR@
pg_config=${PG_CONFIG:-pg_config}

found=$("$pg_config" --version)
case $found in
    "PostgreSQL $major"[!0-9]*) ;;
    *)
        echo "error: this build is for PostgreSQL $major, and $pg_config is $found; set PG_CONFIG" >&2
        exit 1
        ;;
esac
bin_dir=${DESTDIR:-}$("$pg_config" --bindir)
lib_dir=${DESTDIR:-}$("$pg_config" --pkglibdir)
share_dir=${DESTDIR:-}$("$pg_config" --sharedir)
here=$(dirname "$0")

# By rename: overwriting a loaded library would crash the backends that map it.
put() {
    mkdir -p "$2"
    install -m "$1" "$3" "$2/.${3##*/}.new"
    mv -f "$2/.${3##*/}.new" "$2/${3##*/}"
    echo "installed $2/${3##*/}"
}

for file in "$here"/lib/*; do put 755 "$lib_dir" "$file"; done
put 755 "$bin_dir" "$here/lib/schema-profile"
for file in "$here"/share/schema_profile/*; do put 644 "$share_dir/schema_profile" "$file"; done
# The control file last, so that the server never offers a version whose files are missing.
for file in "$here"/share/extension/*.sql "$here"/share/extension/*.control; do
    put 644 "$share_dir/extension" "$file"
done
