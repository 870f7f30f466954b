/* Whether a device responds. A failed look is no evidence, either way. */
#include <sys/inotify.h>

#include "tests/daemon/steady.h"
#include "tests/support/spy.h"
#include "util/number.h"

TEST(a_lost_gpu_stays_lost_when_the_library_then_fails_to_start)
{
    one_card();
    serve(OFTEN);
    put("nvml/0/status", "15");
    await_tag("cuda", false);

    put("nvml/init", "999");
    let_it_look();
    restart();
    assert_jq(property("Accelerators"), ".[] | [.usable, .cause]", "[false,\"off_the_bus\"]");

    put("nvml/0/status", "0");
    put("nvml/init", "0");
    await_tag("cuda", true);
}

TEST(a_healthy_gpu_stays_usable_when_the_library_fails_to_start)
{
    one_card();
    serve(OFTEN);
    put("nvml/init", "999");
    let_it_look();
    assert_jq(property("Accelerators"), ".[] | [.usable, .mem_bytes]", "[true,25757220864]");
}

TEST(a_gpu_lost_while_the_daemon_was_stopped_is_noticed_before_it_is_ready)
{
    one_card();
    serve("");
    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    put("nvml/0/status", "15");
    daemon_start(SERVE);
    ck_assert(!has_tag("cuda"));
}

TEST(a_gpu_whose_sensor_is_ignored_is_still_watched)
{
    one_card();
    serve("[Probe]\nIgnoreSensors = chip\n[Poll]\nInterval = 20ms\nCheckInterval = 24h\n");
    ck_assert_str_eq(call("ListSensors"), "[]");
    put("nvml/0/status", "15");
    await_tag("cuda", false);
}

TEST(waiting_without_a_daemon_notices_a_lost_gpu)
{
    one_card();
    put("c.conf", OFTEN);
    spy_on("nvml/0/temp");

    struct process *waiter =
        start(LIVE WITH_NVML "hwprobectl --local --machine --config c.conf wait '!cuda'");
    spy_await_opens(1);
    put("nvml/0/status", "15");
    ck_assert_int_eq(finish(waiter, 0), 0);
}

TEST(a_handle_that_keeps_failing_makes_the_gpu_unusable)
{
    static const char *const statuses[] = { "6", "8", "11", "999" };

    one_card();
    serve(OFTEN);
    FOREACH (status, statuses) {
        put("nvml/0/status", *status);
        await_tag("cuda", false);
        assert_jq(property("Accelerators"), ".[] | [.reason_code, .cause]",
                  "[\"not_responding\",\"adapter_failed\"]");
        put("nvml/0/status", "0");
        await_tag("cuda", true);
    }
}

TEST(one_failure_of_a_handle_stops_nothing)
{
    one_card();

    struct process *daemon =
        serve("[Poll]\nInterval = 24h\nFastInterval = 24h\nCheckInterval = 24h\n");
    for (int round = 0; round < 4; round++) {
        put("nvml/0/status", round % 2 ? "0" : "999");
        kill(process_pid(daemon), SIGHUP);
        await_line(daemon, "Reloaded");
        call("Rescan");
        assert_jq(must("cat run/answers.json"), ".state // [] | map(.lost)",
                  round % 2 ? "[]" : "[false]");
        ck_assert(has_tag("cuda"));
    }
}

TEST(a_handle_that_is_only_denied_to_us_says_nothing_of_the_gpu)
{
    static const char *const statuses[] = { "4", "17" };

    one_card();
    serve(OFTEN);
    FOREACH (status, statuses) {
        put("nvml/0/status", *status);
        let_it_look();
        ck_assert(has_tag("cuda"));
    }
}

TEST(a_gpu_that_only_nvml_sees_keeps_its_id_when_lost_and_comes_back)
{
    machine_base();
    must("cd m && mkdir -p dev && touch dev/nvidiactl dev/nvidia0 dev/nvidia-uvm");
    nvml_gpu(0, CARD);
    serve(OFTEN);

    put("nvml/0/status", "15");
    await_tag("cuda", false);
    assert_jq(property("Accelerators"), "map([.id, .mem_bytes])",
              "[[\"pci-" CARD "\",25757220864]]");
    put("nvml/init", "999");
    let_it_look();
    assert_jq(property("Accelerators"), VERDICTS, "[\"not_responding\"]");

    put("nvml/0/status", "0");
    put("nvml/init", "0");
    await_tag("cuda", true);
}

TEST(a_new_binding_of_the_driver_starts_afresh)
{
    const char *card = one_card();

    serve(OFTEN);
    put("nvml/0/status", "16");
    await_tag("cuda", false);
    put("nvml/init", "999");
    let_it_look();
    must("cd %s && cp -P driver anew && mv -T anew driver", card);
    await_tag("cuda", true);
}

/* What the test has done to the machine, and what an observer could know of it. */
struct world {
    const char *card;
    enum { READABLE, ALL_ONES, UNREADABLE } registers;
    int status;
    bool init_fails, memory_fails, cpuinfo_fails, meminfo_fails;
    bool off_the_bus, lost_to_nvml;
};

static void toggle_file(bool *is_broken, const char *path)
{
    *is_broken = !*is_broken;
    put(path, *is_broken ? "" : must("cat %s.good", path));
}

static void set_registers(struct world *world, unsigned choice)
{
    unsigned char header[64];

    world->registers = choice % 3;
    put_bytes(format("%s/config", world->card),
              memset(header, world->registers == ALL_ONES ? 0xff : 0x10, sizeof header),
              world->registers == UNREADABLE ? 0 : sizeof header);
}

static void do_something(struct world *world, struct process **daemon, unsigned *seed)
{
    static const int statuses[] = { 0, 0, 0, 15, 999, 4 };
    unsigned choice = (unsigned)rand_r(seed);

    switch (rand_r(seed) % 10) {
    case 0:
        set_registers(world, choice);
        break;
    case 1:
        put("nvml/init", (world->init_fails = !world->init_fails) ? "999" : "0");
        break;
    case 2:
        put("nvml/0/memory",
            (world->memory_fails = !world->memory_fails) ? "error 999" : "25757220864");
        break;
    case 3:
        toggle_file(&world->cpuinfo_fails, "m/proc/cpuinfo");
        break;
    case 4:
        toggle_file(&world->meminfo_fails, "m/proc/meminfo");
        break;
    case 5:
        *daemon = restart();
        break;
    case 6:
        kill(process_pid(*daemon), SIGHUP);
        break;
    default:
        put("nvml/0/status", format("%d", world->status = statuses[choice % ELEMENTS(statuses)]));
    }
}

static bool should_be_usable(struct world *world)
{
    if (world->registers != UNREADABLE)
        world->off_the_bus = world->registers == ALL_ONES;
    if (!world->off_the_bus && !world->init_fails && world->status != 4)
        world->lost_to_nvml = world->status;
    return !world->off_the_bus && !world->lost_to_nvml;
}

/* How often each tag's file has come or gone, also while one daemon gave way to another. */
static int count_changes(int inotify, const char *tag, int *ret_others)
{
    _Alignas(struct inotify_event) char buffer[65536];
    ssize_t size = read(inotify, buffer, sizeof buffer);
    int count = 0;

    for (const char *at = buffer; at < buffer + MAX(size, 0);) {
        const struct inotify_event *event = (const void *)at;

        count += streq(event->name, tag);
        *ret_others += text_has_word("avx2 fma roomy x86_64", event->name);
        at += sizeof *event + event->len;
    }
    return count;
}

TEST(under_random_evidence_failures_and_restarts_no_tag_changes_without_a_cause)
{
    struct world world = { one_card() };
    int64_t given = 13;
    bool usable = true;

    parse_int(getenv("HWPROBE_TEST_SEED") ?: "", &given);
    unsigned seed = (unsigned)given;
    must("cd m/proc && cp cpuinfo cpuinfo.good && cp meminfo meminfo.good");

    struct process *daemon = serve(OFTEN "[Tags]\nbig = cuda gpu_mem>=20G\nroomy = ram>=8G\n");
    cleanup(closep) int inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    ck_assert_int_ge(inotify_add_watch(inotify, "run/tags", IN_CREATE | IN_DELETE), 0);
    for (int step = 0; step < 30; step++) {
        bool was_usable = usable;
        int others = 0;

        do_something(&world, &daemon, &seed);
        let_it_look();
        usable = should_be_usable(&world);

        int changes = count_changes(inotify, "big", &others);
        ck_assert_msg(has_tag("cuda") == usable && changes == (usable != was_usable) && !others,
                      "seed %d, step %d: big changed %d times and others %d; usable should be %d",
                      (int)given, step, changes, others, usable);
    }
}
