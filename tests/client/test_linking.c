/* What the library and hwprobectl are made of, and what they need around them. */
#include <fcntl.h>

#include "tests/support/bus.h"
#include "tests/support/machine.h"
#include "tests/support/nvml.h"

#define CALLER "timeout 20 ./caller"

/* With a copy of the library in ./FOLDER, and no helper. */
static void build_caller(const char *folder)
{
    must("mkdir -p %s && cp -P $BUILD/libhwprobe.so $BUILD/libhwprobe.so.0 %s && "
         "cp $(realpath $BUILD/libhwprobe.so) %s",
         folder, folder, folder);
    must(COMPILER " -pthread -o caller $SOURCE/tests/client/threaded_caller.c -I$SOURCE/lib/client "
                  "-L%s -lhwprobe -Wl,-rpath,$PWD/%s",
         folder, folder);
}

TEST(a_threaded_caller_outlives_a_blocked_sensor)
{
    machine_base();

    const char *zone = machine_zone(0, 40000);
    machine_zone(1, 85000);
    build_caller("wheel");
    must("cp $BUILD/hwprobe-worker wheel");
    ck_assert_str_eq(must(LIVE CALLER " 0 | xargs"), "hot hot hot hot");

    must("rm %s/temp && mkfifo %s/temp", zone, zone);
    /* With a writer it is read() that blocks, and not open(), in which umockdev holds a lock. */
    cleanup(closep) int writer = open(format("%s/temp", zone), O_RDWR | O_CLOEXEC);
    ck_assert_int_ge(writer, 0);
    ck_assert_str_eq(must(LIVE CALLER " 0 | sort -u"),
                     "hot\nthermal_zone0 does not answer; going on without it");
    assert_contains(must(LIVE CALLER " 500000 | sort -u"), "did not answer in time");
}

static void add_nvidia_card(void)
{
    machine_base();
    machine_nvidia_card("0000:01:00.0", 0);
    nvml_gpu(0, "0000:01:00.0");
}

TEST(the_helper_is_found_beside_a_moved_library)
{
    add_nvidia_card();
    build_caller("wheel");
    must("cp $BUILD/hwprobe-worker wheel");
    ck_assert_str_eq(must("env -u HWPROBE_LIBEXEC_DIR " LIVE WITH_NVML CALLER " 0 | sort -u"),
                     "nominal");
}

TEST(the_helper_is_found_in_a_moved_prefix)
{
    add_nvidia_card();
    build_caller("moved/" LIB_IN_PREFIX);
    must("install -D -t moved/" LIBEXEC_IN_PREFIX " $BUILD/hwprobe-worker");
    ck_assert_str_eq(must("env -u HWPROBE_LIBEXEC_DIR " LIVE WITH_NVML CALLER " 0 | sort -u"),
                     "nominal");
}

TEST(a_missing_helper_is_named_where_a_device_needs_it)
{
    machine_base();
    ck_assert_str_eq(run("HWPROBE_LIBEXEC_DIR=none " LIVE "hwprobectl class").err, "");
    add_nvidia_card();
    assert_refused(run("HWPROBE_LIBEXEC_DIR=none " LIVE WITH_NVML "hwprobectl class"), 0,
                   "cannot run none/hwprobe-worker");
    ck_assert_str_eq(run(LIVE WITH_NVML "hwprobectl class").err, "");
}

TEST(libsystemd_is_loaded_only_for_the_bus)
{
    assert_lacks(must("readelf -d $BUILD/libhwprobe.so $BUILD/hwprobectl"), "libsystemd");
    assert_lacks(must("LD_DEBUG=files hwprobectl --local class 2>&1"), "libsystemd");
    must("LD_DEBUG=files hwprobectl class 2>&1 | grep libsystemd");
}

TEST(no_verb_sees_the_inside_of_the_context)
{
    /* The advice has an interface of its own, for a caller that may use the whole machine. */
    const char *headers = "cd $SOURCE && for file in %s; do " COMPILER
                          " -MM -MG -DHAVE_BUS -I. -Ilib $file || echo failed; done | "
                          "grep -oE 'failed|client/[a-z_/]+\\.h' | sort -u | xargs";

    ck_assert_str_eq(must(headers, "cli/*.c cli/fleet/export.c"),
                     "client/hwprobe.h client/libsystemd.h client/record.h");
    assert_lacks(must(headers, "$(ls cli/*/*.c | grep -v advise.c)"), "client/context.h");
}

TEST(a_build_without_the_bus_probes_and_says_what_it_cannot_do)
{
#ifdef SANITIZED
    skip("the build that it makes has no sanitizers");
#endif
    machine_base();
    must("meson setup -Dbus=disabled -Dwerror=true -Dbuildtype=plain plain $SOURCE && ninja -C "
         "plain");
    must("readelf -d plain/hwprobectl plain/libhwprobe.so >needed && ! grep -E 'systemd|udev' "
         "needed");
    ck_assert(!exists("plain/hwprobed"));

    put("p.json", "{\"arch\": \"riscv64\"}");
    daemon_start("hwprobed --profile p.json");
    ck_assert_str_eq(must(LIVE "plain/hwprobectl class 2>&1"), "x86_cpu");
    must(LIVE "plain/hwprobectl wait avx2");
    assert_refused(run("plain/hwprobectl monitor"), 2, "built without the bus");
    assert_contains(run("plain/hwprobectl doctor daemon").out, "built without the bus");
}
