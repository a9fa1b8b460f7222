# shellcheck shell=bash
# Installing packages on Debian and Ubuntu. Sourced by deps.sh.

can_use_apt() { [ -f /etc/debian_version ] && have apt-get && { is_root || have sudo; }; }

as_root() { if is_root; then "$@"; else sudo "$@"; fi; }

apt_update() {
    [ -z "${apt_is_updated:-}" ] || return 0
    # One unreachable source must not stop an install from the others.
    as_root apt-get update -qq || say "warning: could not update every package list"
    apt_is_updated=yes
}

apt_offers() { [[ $(LC_ALL=C apt-cache policy "$1") == *"Candidate: "[0-9]* ]]; }

apt_get_install() {
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends --no-upgrade -o DPkg::Lock::Timeout=300 "$@"
}

apt_install() {
    say "Installing $*"
    apt_update
    if [[ " $* " =~ \ postgresql-[0-9]+\  ]]; then install_without_cluster "$@"; else apt_get_install "$@"; fi
}

# The server's package creates and starts a cluster unless told otherwise. The setting lasts for this install only.
install_without_cluster() (
    setting=/etc/postgresql-common/createcluster.d/schema_profile.conf
    apt_get_install postgresql-common
    trap 'as_root rm -f "$setting"' EXIT
    as_root mkdir -p "${setting%/*}"
    echo 'create_main_cluster = false' | as_root tee "$setting" >/dev/null
    apt_get_install "$@"
)
