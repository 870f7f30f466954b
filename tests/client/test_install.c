/* What `meson install` puts in place, used from there. */
#include "tests/support/bus.h"
#include "tests/support/machine.h"

static void install(void)
{
    must("DESTDIR=$PWD/dest meson install -C $BUILD --no-rebuild");
}

TEST(everything_lands_under_destdir)
{
    static const char *const files[] = {
        "etc/hwprobe/hwprobe.conf.d",
        "usr/share/doc/hwprobe/examples/hwprobe.conf",
        "usr/bin/hwprobectl",
        "usr/sbin/hwprobed",
        "usr/libexec/hwprobe/hwprobe-worker",
        "usr/libexec/hwprobe/hwprobe-cuda",
        "usr/include/hwprobe.h",
        "usr/lib/systemd/system/hwprobed.service",
        "usr/lib/sysusers.d/hwprobe.conf",
        "usr/share/dbus-1/interfaces/org.hwprobe.Probe1.xml",
        "usr/share/dbus-1/system.d/org.hwprobe.Probe1.conf",
        "usr/share/dbus-1/system-services/org.hwprobe.Probe1.service",
        "usr/share/man/man1/hwprobectl.1",
        "usr/share/man/man3/libhwprobe.3",
        "usr/share/man/man5/hwprobe.conf.5",
        "usr/share/man/man5/org.hwprobe.Probe1.5",
        "usr/share/man/man8/hwprobed.8",
    };

    install();
    FOREACH (file, files)
        ck_assert_msg(exists(format("dest/%s", *file)), "%s is not installed", *file);
}

TEST(another_prefix_is_honoured_by_every_file)
{
    must("meson setup --prefix=/opt/hw -Dtests=disabled other $SOURCE");
    assert_jq(must("meson introspect --installed other"),
              "map(select(startswith(\"/opt/hw/\") | not))", "[]");
    must("grep -q '^ExecStart=/opt/hw/sbin/hwprobed' other/systemd/hwprobed.service");
    must("grep -q '^Exec=/opt/hw/sbin/hwprobed' other/dbus/org.hwprobe.Probe1.service");
}

TEST(the_example_builds_against_the_installed_tree_and_follows_changes)
{
    install();
    must("export PKG_CONFIG_SYSROOT_DIR=$PWD/dest PKG_CONFIG_PATH=$(dirname $(find dest -name "
         "hwprobe.pc)) "
         "PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1; " COMPILER
         " -Wall -Werror -o example dest/usr/share/doc/hwprobe/example.c $(pkg-config --cflags "
         "--libs hwprobe)");
    put("p.json", "{\"arch\": \"aarch64\"}");
    daemon_start("dest/usr/sbin/hwprobed --profile p.json");

    struct process *example =
        start("LD_LIBRARY_PATH=$(dirname $(find dest -name libhwprobe.so.0)) ./example --follow");
    ck_assert_str_eq(next_line(example), "class: arm64_cpu");
    put("p.json", "{\"accelerators\": [{\"name\": \"Card\", \"usable\": true}]}");
    call("Rescan");
    ck_assert_str_eq(next_line(example), "class: other_cpu");
    ck_assert_str_eq(next_line(example), "Card: usable");
}

TEST(the_bus_starts_the_daemon_from_the_activation_file)
{
    put("p.json", "{\"arch\": \"s390x\"}");
    must("mkdir services && sed \"s|^Exec=.*|Exec=$BUILD/hwprobed --profile $PWD/p.json "
         "--runtime-dir $PWD/run|\" "
         "$BUILD/dbus/org.hwprobe.Probe1.service >services/org.hwprobe.Probe1.service");
    bus_start();
    ck_assert_str_eq(must("hwprobectl get arch"), "s390x");
}
