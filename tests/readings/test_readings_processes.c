/* Who is using a device. */
#include "device/fdinfo.h"
#include "tests/readings/cards.h"

#define NODE "dri/renderD128"
#define HEX "3f2a1b9c8d7e3f2a1b9c8d7e3f2a1b9c8d7e3f2a1b9c8d7e3f2a1b9c8d7e0000"
#define SHARES "map(.processes | map([.pid, .mem_bytes]))"

TEST(a_client_counts_once_however_many_descriptors_it_has)
{
    const char *old_and_new = "drm-memory-vram:\t2048 KiB\ndrm-resident-vram:\t2 MiB\n"
                              "drm-total-vram:\t64 MiB\ndrm-resident-gtt:\t5 MiB\n";

    machine_base();
    machine_class_device(busy_radeon(FIRST, 0, 5, 2), "drm", "card0", "dri/card0");
    busy_radeon(SECOND, 1, 5, 2);
    put_client(100, 3, NODE, 7, old_and_new);
    put_client(100, 4, NODE, 7, old_and_new);
    put_client(101, 3, NODE, 7, old_and_new);
    put_client(100, 5, "dri/card0", 8, "drm-memory-vram:\t1024 KiB\n");
    put_client(102, 3, "dri/renderD129", 7, "drm-resident-vram:\t4096\n");
    put_client(103, 3, "null", 9, old_and_new);
    assert_jq(replayed(), SHARES, "[[[100,3145728]],[[102,4096]]]");
}

TEST(a_display_that_logind_handed_over_is_the_compositors)
{
    machine_base();
    busy_radeon(FIRST, 0, 5, 2);
    put_process(1, "systemd", "/init.scope");
    put_client(1, 30, NODE, 7, "drm-resident-vram:\t1 MiB\n");
    put_client(900, 3, NODE, 7, "drm-resident-vram:\t1 MiB\n");
    assert_jq(replayed(), SHARES, "[[[900,1048576]]]");
}

TEST(a_process_has_its_unit_or_container_and_its_name_stays_text)
{
    machine_base();
    busy_radeon(FIRST, 0, 5, 2);
    put_process(100, "a\033[2J\xff", "/user.slice/user@1000.service/app.slice/llama.service");
    put_process(101, "python3", "/system.slice/docker-" HEX ".scope");
    put_client(100, 3, NODE, 1, "");
    put_client(101, 3, NODE, 2, "");
    assert_jq(replayed(), ".[0].processes | map([.unit, .container])",
              "[[\"llama.service\",null],[\"docker-" HEX ".scope\",\"3f2a1b9c8d7e\"]]");

    const char *table = must("hwprobectl --root m readings | iconv -f UTF-8 -t UTF-8");
    assert_contains(table, "container 3f2a1b9c8d7e");
    assert_lacks(table, "\033");
}

TEST(rocm_memory_is_not_added_to_the_clients)
{
    machine_base();
    busy_radeon(FIRST, 0, 5, 2);
    busy_radeon(SECOND, 1, 5, 2);
    put_all("m/sys/class/kfd/kfd",
            "topology/nodes/1/gpu_id=11 topology/nodes/2/gpu_id=22 "
            "proc/100/vram_11=3000000 proc/100/vram_22=0 proc/200/vram_22=500");
    put_client(100, 3, NODE, 1, "drm-resident-vram:\t1 MiB\n");
    assert_jq(replayed(), SHARES, "[[[100,3000000]],[[200,500]]]");
}

TEST(it_says_when_other_users_processes_are_hidden)
{
    skip_unless_root();
    machine_base();
    busy_radeon(FIRST, 0, 5, 2);
    put_client(100, 3, NODE, 1, "");
    put_client(101, 3, NODE, 2, "");
    must("cp $BUILD/hwprobectl . && chmod -R a+rX .");
    assert_jq(must(AS_NOBODY "./hwprobectl --root m --json readings"),
              ".[0] | [.processes_hidden, .processes[].pid]", "[null,100,101]");
    must("chmod 500 m/proc/101/fd");
    assert_jq(must(AS_NOBODY "./hwprobectl --root m --json readings"),
              ".[0] | [.processes_hidden, .processes[].pid]", "[true,100]");
    assert_contains(must(AS_NOBODY "./hwprobectl --root m readings"), "processes are hidden");
}

static int percent_between(const char *first, const char *second)
{
    struct client before, after;

    ck_assert(fdinfo_parse(format("drm-client-id: 1\n%s", first), &before));
    ck_assert(fdinfo_parse(format("drm-client-id: 1\n%s", second), &after));
    return (int)(100 * fdinfo_engine_share(&after.engines[0], &before, USEC_PER_SEC));
}

TEST(an_engines_share_allows_for_its_capacity_and_for_a_step_back)
{
    ck_assert_int_eq(percent_between("drm-engine-gfx: 0 ns", "drm-engine-gfx: 500000000 ns"), 50);
    ck_assert_int_eq(percent_between("", "drm-engine-gfx: 250000000 ns"), 25);
    ck_assert_int_eq(percent_between("drm-engine-gfx: 900 ns", "drm-engine-gfx: 800 ns"), 0);
    ck_assert_int_eq(
        percent_between("drm-engine-video: 0 ns",
                        "drm-engine-capacity-video: 2\ndrm-engine-video: 500000000 ns"),
        25);
    ck_assert_int_eq(percent_between("drm-cycles-rcs: 10\ndrm-total-cycles-rcs: 1000",
                                     "drm-cycles-rcs: 760\ndrm-total-cycles-rcs: 2000"),
                     75);
}

TEST(in_a_crowd_new_processes_are_found_without_a_listing_and_old_ones_in_turn)
{
    machine_base();
    busy_radeon(FIRST, 0, 5, 2);
    must("cd m/proc && seq 300 | sed 's|$|/fd|' | xargs mkdir -p");
    put("m/proc/loadavg", "0 0 0 1/300 300\n");

    struct process *top = start("hwprobectl --root m --json top --interval 100ms");
    next_line(top);
    next_line(top);
    put_client(301, 3, NODE, 1, "");
    put("m/proc/301/status", "Name:\tnew\nTgid:\t301\n");
    put("m/proc/loadavg", "0 0 0 1/301 301\n");
    await_line(top, "\"pid\":301");
    put_client(2, 3, NODE, 2, "");
    assert_jq(await_line(top, "\"pid\":2}"), ".[0].processes | map(.pid)", "[2,301]");
}

TEST(top_finds_a_process_that_starts_and_gives_its_load)
{
    const char *cycles = "drm-cycles-rcs: %d\ndrm-total-cycles-rcs: %d\ndrm-cycles-vcs: %d\n"
                         "drm-total-cycles-vcs: %d\n";

    machine_base();
    busy_radeon(FIRST, 0, 5, 2);

    struct process *top = start("hwprobectl --root m --json top --interval 250ms");
    assert_jq(next_line(top), ".[0].processes", "[]");
    put_client(100, 3, NODE, 1, format(cycles, 0, 1000, 0, 1000));
    await_line(top, "\"pid\":100");
    put("new", format("drm-client-id: 1\n%s", format(cycles, 100, 2000, 600, 2000)));
    must("mv new m/proc/100/fdinfo/3");
    await_line(top, "\"pid\":100,\"busy_percent\":60");
    must("rm -r m/proc/100");
    await_line(top, "\"processes\":[]");
}
