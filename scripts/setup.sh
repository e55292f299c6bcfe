# shellcheck shell=sh
# Installing and building, for the scripts that source this. They set $root to the project's folder first.
# Everything here prints to standard error, which leaves standard output to the results.

# shellcheck source=scripts/packages.sh
. "${root:?}/scripts/packages.sh"

say() {
    printf '%s\n' "$*" >&2
}

as_root() {
    [ "$(id -u)" = 0 ] || set -- sudo "$@"
    "$@" >&2 </dev/null
}

apt_get_as_root() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=300 "$@"
}

# Debian starts a web server on port 80 with the package. The tests run their own, on the loopback only.
retire_new_web_server() {
    say "Stopping the nginx service that came with the package"
    { as_root invoke-rc.d nginx stop && as_root update-rc.d nginx disable; } || say "That failed: it may still run."
}

# usage: install_missing "PACKAGE..."
install_missing() {
    if ! command -v dpkg-query >/dev/null; then
        say "This is not Debian, so nothing is installed. scripts/packages.sh lists what is needed."
        return
    fi
    installed=" $(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | tr '\n' ' ')"
    wanted=$1
    set --
    for package in $wanted; do
        case $installed in
        *" $package "*) ;;
        *) set -- "$@" "$package" ;;
        esac
    done
    [ $# -gt 0 ] || return 0
    say "Installing: $*"
    if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
        say "That needs root, and there is no sudo. As root, run: apt-get update && apt-get install $*"
        return 1
    fi
    set -- install --no-install-recommends "$@"
    # The simulation fails where there are no package lists yet, the real thing where they are out of date.
    if ! { apt-get --simulate "$@" >/dev/null 2>&1 && apt_get_as_root "$@"; }; then
        apt_get_as_root update
        apt_get_as_root "$@"
    fi
    case $installed in
    *" nginx "*) ;;
    *) case " $* " in *" nginx-light "*) retire_new_web_server ;; esac ;;
    esac
}

# usage: configure FOLDER MESON_OPTION...
# Meson takes a second even when nothing changes, so the options of the last call are kept to compare with.
configure() {
    folder=$1
    shift
    if [ -f "$folder/build.ninja" ]; then
        [ "$(cat "$folder/last-options" 2>/dev/null)" != "$*" ] || return 0
        log=$(meson setup --reconfigure "$@" "$folder" "$root" 2>&1)
    else
        log=$(meson setup "$@" "$folder" "$root" 2>&1)
    fi || {
        say "$log"
        return 1
    }
    printf '%s\n' "$*" >"$folder/last-options"
}

# usage: compile FOLDER [TARGET...]
compile() {
    folder=$1
    shift
    if [ -t 2 ]; then
        ninja -C "$folder" "$@" >&2
    else
        say "Building in $folder"
        ninja --quiet -C "$folder" "$@" >&2
    fi
}
