/* check, wait and the Check method. */
#include "tests/support/bus.h"
#include "tests/support/machine.h"

/* An RX 6600, sold as 8 GB, beside an NPU with no driver. */
static void build_machine(void)
{
    machine_base();
    put_in(machine_amd_card("0000:03:00.0"), "mem_info_vram_total", "8573157376");
    machine_pci("0000:c5:00.1", "1022:17f0", "118000", NULL);
}

static const struct {
    const char *condition;
    bool holds;
} answers[] = {
    { "rocm", true },
    { "cuda", false },
    { "!wsl2", true },
    { "!gpu", false },
    { "cuda,rocm", true },
    { "cuda, rocm  avx2", true },
    { "rocm cuda", false },
    { "npu", false },
    { "class=jetson,rocm_discrete", true },
    { "class!=jetson,rocm_discrete", false },
    { "arch != aarch64", true },
    { "gpu_mem>=8G", true },
    { "gpu_mem >= 8GB", true },
    { "gpu_mem>=8Gi", false },
    { "gpu_mem>=8.5G gpu_mem<8.6G", true },
    { "gpu_mem=8573157376", true },
    { "gpu_mem>8573157376", false },
    { "ram<=16384M ram>15Gi", true },
    { "gpus=1 npus=0 cores>=2 n_logical<3", true },
    { "gpus>=2", false },
    { "supports_bf16=true", true },
    { "cpu_model=\"Test CPU\"", true },
    { "thermal<warm thermal<=nominal thermal>=nominal thermal=unknown", true },
    { "thermal>nominal", false },
};

TEST(the_command_and_the_method_give_the_same_right_answers)
{
    build_machine();
    daemon_start("hwprobed --root m");
    FOREACH (answer, answers) {
        struct result checked = run("hwprobectl --root m check '%s'", answer->condition);

        ck_assert_msg(checked.status == !answer->holds, "%s: %d %s", answer->condition,
                      checked.status, checked.err);
        ck_assert_str_eq(must("busctl call " OBJECT " Check s '%s'", answer->condition),
                         answer->holds ? "b true" : "b false");
    }
}

TEST(a_no_says_which_term_failed)
{
    build_machine();
    assert_refused(run("hwprobectl --root m check rocm 'gpu_mem>=20G' cuda"), 1,
                   "gpu_mem>=20G does not hold: gpu_mem is 8.5 GB");
    assert_jq(run("hwprobectl --root m check cuda --json").out, ".holds", "false");
}

TEST(an_unknown_size_compares_false_both_ways)
{
    machine_base();
    assert_refused(run("hwprobectl --root m check 'gpu_mem<8G'"), 1, "gpu_mem is unknown");
    assert_refused(run("hwprobectl --root m check 'gpu_mem!=8G'"), 1, "gpu_mem is unknown");
}

TEST(every_mistake_is_255_and_never_a_silent_no)
{
    static const char *const mistakes[][2] = {
        { "", "empty" },
        { "' '", "empty" },
        { "cdua", "did you mean \"cuda\"" },
        { "CUDA", "did you mean \"cuda\"" },
        { "cuda rcom", "did you mean \"rocm\"" },
        { "rocm,cdua", "did you mean \"cuda\"" },
        { "gpu_mem", "shell" },
        { "'vram>=8G'", "\"vram\"; use gpu_mem" },
        { "vram", "\"vram\"; use gpu_mem" },
        { "'has(vram>=8G)'", "\"vram\"; use mem for its size, or free" },
        { "'cpus>=8'", "\"cpus\"; use cores" },
        { "'sram>=8G'", "\"sram\"; see hwprobe-conditions" },
        { "dtype_fp4", "\"dtype_fp4\"; see hwprobe-conditions" },
        { "'mem>=8G'", "as in has(mem>=8G)" },
        { "'gpu_mem>=7.5'", "did you mean 7.5G" },
        { "'gpu_mem>=0.5'", "did you mean 0.5G" },
        { "'gpumem>=8G'", "did you mean \"gpu_mem\"" },
        { "class=jetsn", "did you mean \"jetson\"" },
        { "'thermal<hott'", "did you mean \"hot\"" },
        { "'ram>=8Gigs'", "unknown unit" },
        { "'ram>=64'", "did you mean 64G" },
        { "'ram>=lots'", "a size" },
        { "'ram>=99999999999T'", "a size" },
        { "'ram>='", "lacks a value" },
        { "'ram=>8G'", "unknown operator" },
        { "'cores>1,2'", "one value" },
        { "'arch>arm'", "no order" },
        { "tags=gpu", "list" },
        { "gpu,", "missing" },
        { "gpu --bogus", "no option" },
        { "gpu --config nowhere", "nowhere" },
        { "$(yes gpu | head -n 1100)", "limit of 4 KiB" },
    };

    build_machine();
    FOREACH (mistake, mistakes)
        assert_refused(run("hwprobectl --root m check %s", (*mistake)[0]), 255, (*mistake)[1]);
    assert_refused(run("hwprobectl --root nowhere check gpu"), 255, "the snapshot nowhere");
    assert_refused(run("hwprobectl --root m chek gpu"), 255, "did you mean \"check\"");
    assert_refused(run("hwprobectl --rot m check gpu"), 255, "unknown verb");
    assert_refused(run("hwprobectl --root m wait cdua"), 255, "cuda");
    assert_refused(run("hwprobectl --root m wait gpu --timeout soon"), 255, "--timeout");

    daemon_start("hwprobed --root m");
    assert_contains(run("busctl call " OBJECT " Check s cdua").err, "did you mean \"cuda\"");
}

TEST(lacking_only_access_is_255)
{
    machine_base();
    machine_nvidia_card("0000:01:00.0", 201);
    daemon_start("hwprobed --root m");
    assert_refused(run("hwprobectl check cuda"), 255, "/dev/nvidia201");
    assert_refused(run("hwprobectl check rocm"), 1, "rocm");
    must("hwprobectl check cuda --machine && hwprobectl check avx2");
}

TEST(wait_ends_at_once_or_at_its_timeout)
{
    build_machine();
    must("hwprobectl --root m wait rocm --timeout 0");
    assert_refused(run("hwprobectl --root m wait cuda --timeout 0.1"), 1,
                   "timed out: cuda does not hold");
}

/* Returns once it has looked for the first time, and gone to sleep. */
static struct process *start_waiting(const char *command)
{
    struct process *waiter = start("%s", command);

    must("until ls -l /proc/%d/fd | grep -q inotify && grep -q poll /proc/%d/wchan; do sleep 0.02; "
         "done",
         process_pid(waiter), process_pid(waiter));
    return waiter;
}

TEST(wait_follows_the_daemon_through_a_restart)
{
    machine_base();
    put("c.conf", "[Tags]\nmine = rocm\n");
    daemon_start("hwprobed --root m --config c.conf");

    struct process *waiter = start_waiting("hwprobectl wait mine --machine");
    daemon_stop(SIGKILL);
    daemon_start("hwprobed --root m --config c.conf");
    machine_amd_card("0000:03:00.0");
    ck_assert_int_eq(finish(waiter, 0), 0);
}

TEST(wait_works_with_no_daemon)
{
    machine_base();

    struct process *waiter = start_waiting(LIVE "hwprobectl wait 'ram>=20G'");
    put("m/proc/meminfo", "MemTotal: 32000000 kB\n");
    ck_assert_int_eq(finish(waiter, 0), 0);
}

TEST(wait_wakes_when_a_node_may_be_opened)
{
    skip_unless_root();
    build_machine();
    daemon_start("hwprobed --root m");
    must("cp $BUILD/hwprobectl .");

    struct process *waiter = start_waiting(LIVE AS_NOBODY "./hwprobectl wait rocm");
    must("chmod 666 m/dev/kfd m/dev/dri/renderD128");
    ck_assert_int_eq(finish(waiter, 0), 0);
}
