/* hwprobed on a real bus, asked by the real busctl. */
#include <sys/socket.h>
#include <sys/un.h>

#include "tests/support/bus.h"
#include "tests/support/machine.h"

#define CARD "0000:03:00.0"

static void serve_a_card(void)
{
    machine_base();
    put_in(machine_amd_card(CARD), "power/runtime_status", "active");
    daemon_start("hwprobed --root m");
}

TEST(properties_describe_the_machine)
{
    serve_a_card();
    ck_assert_str_eq(must("busctl get-property " OBJECT " HardwareClass"), "s \"rocm_discrete\"");
    assert_jq(property("Profile"), "[.n_logical, .gpu_mem_bytes, .clusters[0].cpus]",
              "[2,25753026560,[0,1]]");
    assert_jq(property("Accelerators"), "map([.id, .usable, .apis])",
              "[[\"pci-" CARD "\",true,[\"rocm\",\"drm\"]]]");
    assert_jq(property("Tags"), "join(\" \")",
              "amd avx2 drm dtype_bf16 dtype_fp16 f16c fma gpu healthy linux on_ac rocm "
              "rocm_discrete x86_64");
    assert_jq(property("KnownTags"), "[\"cuda\", \"rocm\", \"jetson\"] - .", "[]");
    ck_assert_str_eq(property("Generation"), "1");
    ck_assert_str_eq(property("ThermalState"), "unknown");
}

TEST(profile_is_describe_without_the_volatile_keys)
{
    serve_a_card();

    const char *described = call("Describe");
    assert_jq(described, "[.ram_available_bytes, .accelerators[0].asleep]", "[12288000000,false]");
    assert_jq(described, "del(.ram_available_bytes, .thermal_state, .accelerators[].asleep)",
              property("Profile"));
    assert_jq(
        must("busctl --json=short get-property " OBJECT " Profile"),
        "[.. | .type? // empty] | unique - [\"a{sv}\", \"aa{sv}\", \"as\", \"ax\", \"b\", \"s\"]",
        "[\"x\"]");
}

TEST(free_memory_is_fresh_and_sends_no_signal)
{
    serve_a_card();
    subscribe();
    put("m/proc/meminfo", "MemTotal: 16000000 kB\nMemAvailable: 1000 kB\n");
    assert_jq(call("Describe"), ".ram_available_bytes", "1024000");
    ck_assert_int_eq(stray_changes(), 0);
    ck_assert_str_eq(property("Generation"), "1");
}

TEST(an_unprivileged_user_reads_everything_and_cannot_take_the_name)
{
    skip_unless_root();
    serve_a_card();
    assert_contains(must(AS_NOBODY "busctl get-property " OBJECT " HardwareClass"),
                    "rocm_discrete");
    assert_contains(must(AS_NOBODY "busctl get-property " OBJECT " Profile"), "\"n_logical\" x 2");
    assert_contains(must(AS_NOBODY "busctl get-property " OBJECT " Accelerators"),
                    "\"pci-" CARD "\"");
    ck_assert_str_eq(must(AS_NOBODY "busctl call " OBJECT " Check s rocm"), "b true");
    must(AS_NOBODY "busctl call " OBJECT " Rescan");
    ck_assert_int_ne(run(AS_NOBODY "busctl set-property " OBJECT " HardwareClass s jetson").status,
                     0);

    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    must("cp $BUILD/hwprobed $BUILD/hwprobe-worker . && mkdir -m 777 theirs");
    assert_refused(run(AS_NOBODY "./hwprobed --root m --runtime-dir theirs"), 1,
                   "Cannot take the name");
}

TEST(rescan_returns_after_the_change_is_published_once)
{
    serve_a_card();
    subscribe();
    put("m/sys/devices/system/cpu/online", "0\n");
    call("Rescan");
    assert_jq(property("Profile"), ".n_logical", "1");
    ck_assert_str_eq(await_change(), "Generation Profile");
    ck_assert_int_eq(stray_changes(), 0);
    ck_assert_str_eq(property("Generation"), "2");
}

TEST(runtime_files_are_in_place_when_the_signal_comes)
{
    put("run/tags/left_by_the_last_daemon", "");
    put("run/.profile.json.tmpAb12Cd", "half");
    serve_a_card();
    subscribe();
    ck_assert_str_eq(must("ls run/tags"), jq(property("Tags"), ".[]"));
    ck_assert(!exists("run/.profile.json.tmpAb12Cd"));

    const char *kept_tag = must("stat -c '%%i %%z' run/tags/gpu");
    must("rm m/dev/kfd");
    ck_assert_str_eq(await_change(), "Accelerators Generation HardwareClass Profile Tags");
    ck_assert(!exists("run/tags/rocm") && exists("run/tags/x86_cpu"));
    ck_assert_str_eq(must("stat -c '%%i %%z' run/tags/gpu"), kept_tag);
    ck_assert_str_eq(must("hwprobectl --profile run/profile.json class"), "x86_cpu");
}

TEST(each_start_has_a_new_instance_id)
{
    serve_a_card();

    const char *first = property("InstanceId");
    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    daemon_start("hwprobed --root m");
    ck_assert_uint_eq(strlen(first), 32);
    ck_assert_str_ne(property("InstanceId"), first);
}

TEST(the_live_machine_agrees_with_lscpu)
{
    daemon_start("hwprobed --config /dev/null");

    const char *profile = property("Profile");
    assert_jq(profile, ".n_logical", must("lscpu -p=CPU | grep -vc '#'"));
    assert_jq(profile, ".n_physical", must("lscpu -p=CORE,SOCKET | grep -v '#' | sort -u | wc -l"));
    assert_jq(profile, ".ram_total_bytes / 1024",
              must("awk '/MemTotal/ { print $2 }' /proc/meminfo"));
}

TEST(systemd_is_told_when_the_name_is_ours)
{
    struct sockaddr_un address = { AF_UNIX, "notify" };
    cleanup(closep) int listener = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    char message[256] = "";

    ck_assert_int_eq(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    machine_base();
    bus_start();

    struct process *daemon = start("NOTIFY_SOCKET=$PWD/notify hwprobed --root m --runtime-dir run");
    while (!streq(message, "READY=1")) {
        memset(message, 0, sizeof message);
        ck_assert_int_gt(recv(listener, message, sizeof message - 1, 0), 0);
    }
    ck_assert_str_eq(property("HardwareClass"), "x86_cpu");
    ck_assert_int_eq(finish(daemon, SIGTERM), 0);
}

TEST(a_second_daemon_is_refused_and_touches_nothing)
{
    serve_a_card();
    put("other.json", "{\"arch\": \"aarch64\"}");
    assert_refused(run("hwprobed --profile other.json --runtime-dir run"), 1, "already taken");
    ck_assert(exists("run/tags/rocm"));
}

TEST(bad_starts_get_one_line)
{
    machine_base();
    put_folder("empty");
    put("broken.json", "{\"n_logical\": \"many\"}");
    assert_refused(run("hwprobed --root empty"), 1, "empty is not a snapshot");
    assert_refused(run("hwprobed --profile broken.json"), 1, "broken.json: key \"n_logical\"");
    assert_refused(run("hwprobed --root m --profile broken.json"), 2, "not both");
    assert_refused(
        run("DBUS_SYSTEM_BUS_ADDRESS=unix:path=$PWD/none hwprobed --root m --runtime-dir run"), 1,
        "Cannot connect to the system bus");
}

TEST(losing_the_bus_ends_the_daemon_with_a_failure)
{
    machine_base();

    struct process *daemon = daemon_start("hwprobed --root m");
    bus_stop();
    await_line(daemon, "Lost the connection");
    ck_assert_int_eq(daemon_stop(0), 1);
}
