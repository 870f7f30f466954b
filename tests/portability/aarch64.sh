#!/bin/bash
# Usage: aarch64.sh [TEST...]
#
# Cross-builds the clone at /src and tests it under qemu-user, with no help from the kernel's
# binfmt_misc. Only for the chroot of scripts/portability.
set -euo pipefail
[ -e /.complete ] || { echo "run scripts/portability aarch64 instead" >&2 && exit 2; }
# shellcheck source=scripts/common.sh
. /src/scripts/common.sh

folder=/src/build-aarch64
programs=(hwprobectl hwprobed hwprobe-worker)

cat >/tmp/aarch64.ini <<END
[binaries]
c = 'aarch64-linux-gnu-gcc'
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'aarch64-linux-gnu-pkg-config'
exe_wrapper = 'qemu-aarch64'

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END

# The package cannot be installed for two architectures, and the tests preload its library.
if [ ! -e /usr/lib/aarch64-linux-gnu/libumockdev-preload.so.0 ]; then
    quietly apt-get update
    (cd /tmp && quietly apt-get download umockdev:arm64 && dpkg -x umockdev_*_arm64.deb umockdev)
    cp -a /tmp/umockdev/usr/lib/aarch64-linux-gnu /usr/lib
fi

need xz=xz-utils
rm -f "${programs[@]/#/$folder/}"
build "$folder" --cross-file /tmp/aarch64.ini -Dtests=enabled -Dman=disabled -Dwerror=true

# The tests start these themselves, so each becomes a script that goes through QEMU.
for program in "${programs[@]/#/$folder/}"; do
    mv "$program" "$program.aarch64"
    printf '#!/bin/sh\nexec qemu-aarch64 -0 %s %s.aarch64 "$@"\n' "$program" "$program" |
        install /dev/stdin "$program"
done

[ $# -gt 0 ] || set -- properties corpus trees compat cpus tables bus cli config override sensors
meson test -C "$folder" --no-rebuild --print-errorlogs "$@"

if [ -d /shared/checks ]; then
    python3 /shared/checks/compat "$folder/hwprobectl"
    python3 /shared/checks/machines "$folder/hwprobectl"
fi
