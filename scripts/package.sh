#!/usr/bin/env bash
# Usage: package.sh [FOLDER]
#
# Packs the last release build as a tarball and a .deb, for the PostgreSQL that PG_CONFIG names.
source "$(dirname "$0")/common.sh"
umask 022

output=${1:-${CARGO_TARGET_DIR:-$CHECKOUT/target}/package}
version=$(cargo_field version)
major=$(pg_major)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root

# Its paths are relative, so it suits this major version wherever that is installed.
make_tarball() {
    local name
    name=schema_profile-$version-pg$major-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)
    mkdir "$work/$name"
    cp -R "$root$("$PG_CONFIG" --pkglibdir)" "$work/$name/lib"
    cp -R "$root$("$PG_CONFIG" --sharedir)" "$work/$name/share"
    sed "s/@MAJOR@/$major/" "$CHECKOUT/scripts/tarball_install.sh" >"$work/$name/install.sh"
    chmod 755 "$work/$name/install.sh"
    tar -czf "$output/$name.tar.gz" --owner=0 --group=0 -C "$work" "$name"
    echo "wrote $output/$name.tar.gz"
}

make_deb() {
    local name=postgresql-$major-schema-profile architecture depends file
    architecture=$(dpkg --print-architecture)
    file=$output/${name}_${version}_$architecture.deb
    depends="libc6 (>= $(getconf GNU_LIBC_VERSION | cut -d' ' -f2)), libgcc-s1"
    if [[ $("$PG_CONFIG" --bindir) == /usr/lib/postgresql/* ]]; then depends+=", postgresql-$major"; fi
    # The command and the worker are one program, packed once.
    ln -f "$root$("$PG_CONFIG" --pkglibdir)/schema-profile" "$root$("$PG_CONFIG" --bindir)/schema-profile"
    mkdir "$root/DEBIAN"
    cat >"$root/DEBIAN/control" <<EOF
Package: $name
Version: $version
Architecture: $architecture
Maintainer: ${DEB_MAINTAINER:-schema_profile developers}
Installed-Size: $(du -sk "$root" | cut -f1)
Depends: $depends
Section: database
Priority: optional
Description: $(cargo_field description)
EOF
    dpkg-deb --root-owner-group -Zgzip --build "$root" "$file" >/dev/null
    echo "wrote $file"
}

mkdir -p "$output"
DESTDIR=$root "$CHECKOUT/scripts/install.sh" >/dev/null
make_tarball
if have dpkg-deb; then make_deb; else say "No .deb was made: dpkg-deb is missing."; fi
