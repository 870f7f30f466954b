#!/bin/bash
# Usage: wheel.sh build | use PYTHON...
# Runs in a chroot of scripts/portability: builds the wheel into /src/dist, or installs and uses it.
set -euo pipefail
cd /tmp

build() {
    local glibc
    glibc=$(getconf GNU_LIBC_VERSION | tr -dc 0-9. | tr . _)
    rm -rf /src/dist
    python3 -m venv --clear builder
    # It needs nothing but this glibc or a later one, which is what the tag promises.
    PYTHONPATH=/opt _PYTHON_HOST_PLATFORM=manylinux_${glibc}_$(uname -m) \
        builder/bin/pip -q wheel --no-index --no-build-isolation --no-deps --wheel-dir /src/dist /src
    ls /src/dist/hwprobe-*-py3-none-manylinux_*.whl
}

as_user() {
    setpriv --reuid 65534 --regid 65534 --clear-groups env HOME=/tmp/home "$@"
}

use() {
    local file bin=/tmp/home/env/bin
    local ctl=("$bin/hwprobectl" --root /src/snapshots/radeon-desktop)
    rm -rf home
    install -d -o 65534 home
    as_user "$1" -m venv home/env
    as_user $bin/pip -q install --no-index /src/dist/*.whl

    for file in "$bin"/hwprobe* home/env/lib/*/site-packages/hwprobe/{*.so,hwprobe-worker}; do
        if ldd "$file" | grep -Ev 'linux-vdso|ld-linux|lib(c|dl|pthread)\.so'; then
            echo "$file needs more than libc" >&2
            exit 1
        fi
    done
    as_user $bin/python -W error -c 'import hwprobe, sys
print(sys.version.split()[0], hwprobe.Probe(timeout=20).profile()["hardware_class"])'
    as_user $bin/hwprobectl status >/dev/null
    as_user $bin/hwprobectl doctor cuda | grep 'No device is ready\|^pass'
    as_user "${ctl[@]}" run -- env | grep VISIBLE_DEVICES

    # It draws, and the loader opens no ncurses for it.
    { sleep 2 && echo q; } |
        as_user TERM=xterm script -qec "LD_DEBUG=files LD_DEBUG_OUTPUT=home/loaded ${ctl[*]} top" \
            /dev/null >screen
    grep -aq $'\033\[?1049h' screen
    if grep 'calling init:.*\(ncurses\|tinfo\)' home/loaded.*; then exit 1; fi
}

if [ "$1" = build ]; then
    build
else
    for python in "${@:2}"; do use "$python"; done
fi
