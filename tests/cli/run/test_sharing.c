/* Cards that others are using, and claims on a part of a card's memory. */
#include <signal.h>

#include "tests/cli/run/cards.h"
#include "tests/support/nvml.h"

#define NVIDIA_CTL LIVE WITH_NVML "hwprobectl --config /dev/null "

static void plug_display(const char *card)
{
    put_in(card, "drm/card0/card0-DP-1/enabled", "enabled");
}

static void drm_client(int pid, const char *command, int gigabytes)
{
    put(format("m/proc/%d/comm", pid), format("%s\n", command));
    put(format("m/proc/%d/fdinfo/3", pid),
        format("drm-driver:\tamdgpu\ndrm-client-id:\t%d\ndrm-resident-vram:\t%d000000000\n", pid,
               gigabytes));
    put_link(format("m/proc/%d/fd/3", pid), "/dev/dri/renderD128");
}

TEST(a_colleagues_job_takes_a_card_unless_sharing_is_meant)
{
    machine_base();
    plug_display(radeon(0, 20));
    radeon(1, 24);
    rocm_process(4242, "python", 1, 4);

    assert_refused(run(CTL "run --count 2 -- true"), 125,
                   CARD(1) " is in use by process 4242 (nobody, python)");
    assert_jq(must(CTL "env --json --count 2"), ".HWPROBE_DEVICES", CARD(2) "," CARD(1));
    must(CTL "run --count 2 'free>=20G' -- true && " CTL "run --count 2 --mem 20G -- true");

    /* Under a tenth of the memory. */
    rocm_process(4242, "python", 1, 2);
    must(CTL "run --count 2 -- true");
}

TEST(a_desktop_takes_no_card_and_a_vulkan_job_on_it_does)
{
    machine_base();
    const char *card = radeon(0, 10);

    put_in(card, "gpu_busy_percent", "80");
    plug_display(card);
    drm_client(10, "gnome-shell", 3);
    drm_client(11, "firefox", 7);
    drm_client(12, "some-editor", 3);
    must(CTL "run -- true");
    drm_client(12, "llama-server", 9);
    assert_refused(run(CTL "run -- true"), 125, "process 12 (llama-server)");
}

TEST(where_no_process_is_seen_only_a_card_without_a_display_goes_by_its_totals)
{
    machine_base();
    const char *card = radeon(0, 23);

    must(CTL "run -- true");
    put_in(card, "gpu_busy_percent", "50");
    assert_refused(run(CTL "run -- true"), 125, "in use by a process that is hidden");
    put_in(card, "gpu_busy_percent", "49");
    must(CTL "run -- true");
    put_in(card, "mem_info_vram_used", "2400000000");
    assert_refused(run(CTL "run -- true"), 125, "in use");
    plug_display(card);
    must(CTL "run -- true");
}

TEST(nvml_tells_what_computes_from_what_draws)
{
    const char *gpu = nvml_gpu(0, slot_of(0));

    nvidia_cards(1);
    put_in(gpu, "used", "4000000000");
    put_in(gpu, "busy", "70");
    put_in(gpu, "compute", "");
    put_in(gpu, "graphics", "4190000 2000000000 40\n4190001 2000000000 30");
    must(NVIDIA_CTL "run -- true");
    put_in(gpu, "compute", "4190000 2000000000 40\n4190001 2000000000 30");
    assert_refused(run(NVIDIA_CTL "run -- true"), 125, "in use");

    /* The load lags behind a job's end. */
    must("cd %s && echo 1000000 >used && echo >compute && echo >graphics", gpu);
    must(NVIDIA_CTL "run -- true");
}

TEST(claims_of_memory_share_a_card_while_they_fit)
{
    machine_base();
    radeon(0, 24);
    ck_assert_str_eq(must(CTL "run --mem 7.5GiB -- printenv HWPROBE_MEM_BYTES"), "8053063680");

    struct process *first = hold(CTL "run --mem 10G");
    hold(CTL "run --mem 10G");
    assert_refused(run(CTL "run --mem 5G -- true"), 125, "and 1 more, so it has 4.0 GB free");
    assert_refused(run(CTL "run -- true"), 125, "claimed");
    assert_refused(run(CTL "run 'free>=1G' -- true"), 125, "claimed");
    must(CTL "run --mem 4G -- true");
    finish(first, SIGKILL);
    must(CTL "run --mem 14G -- true");
}

TEST(a_claim_on_all_of_a_card_is_shared_with_nobody)
{
    machine_base();
    radeon(0, 24);
    hold(CTL "run");
    assert_refused(run(CTL "run --mem 1G -- true"), 125, "claimed");
}

TEST(memory_that_a_claim_has_come_to_use_counts_once_and_that_of_others_counts_too)
{
    machine_base();
    const char *card = radeon(0, 18);
    struct process *holder = hold(CTL "run --mem 10G");

    assert_refused(run(CTL "run --mem 9G -- true"), 125, "has 8.0 GB free");
    put_in(card, "mem_info_vram_used", "16000000000");
    must(CTL "run --mem 8G -- true");

    /* Now it is seen to use only 2 GB, so others have 14. */
    rocm_process(process_pid(holder), "python", 1, 2);
    assert_refused(run(CTL "run --mem 1G -- true"), 125, " has 0 ");
}

TEST(a_size_that_is_a_slip_or_fits_no_card_is_refused_with_the_cause)
{
    machine_base();
    radeon(0, 24);
    assert_refused(run(CTL "run --mem 20 -- true"), 125, "add a unit, as in 20G");
    assert_refused(run(CTL "run --mem 70B -- true"), 125, "billions of parameters");
    assert_refused(run(CTL "run --mem 0 -- true"), 125, "above 0");
    assert_refused(run(CTL "run --mem lots -- true"), 125, "not a size");
    assert_refused(run(CTL "run --mem 25G -- true"), 125,
                   "--mem asks for 25.0 GB, and " CARD(1) " has 24.0 GB");
}

TEST(claims_show_in_readings_selectors_wait_and_advice)
{
    machine_base();
    radeon(0, 24);
    assert_jq(must(CTL "--json readings"), ".[0].claimed", "false");

    struct process *holder = hold(CTL "run --mem 20G");
    assert_jq(must(CTL "--json readings claimed"), ".[0].claimed", "true");
    assert_contains(must(CTL "readings"), "claimed");
    assert_jq(must(CTL "--json advise --need 10G"), "[.fit, .memory_free_bytes]",
              "[\"busy\",4000000000]");
    ck_assert_int_eq(run(CTL "check 'has(!claimed)'").status, 1);

    struct process *waiter = start(CTL "wait 'has(rocm !claimed)'");
    finish(holder, SIGTERM);
    ck_assert_int_eq(finish(waiter, 0), 0);
}

TEST(bind_keeps_to_the_cpus_near_the_card_that_the_caller_may_use)
{
    const char *show = "grep Cpus_allowed_list /proc/self/status", *all = must("%s", show);
    const char *first = must("%s | grep -oE '[0-9]+' | head -n 1", show);

    machine_base();
    const char *card = radeon(0, 24);
    put_in(card, "local_cpulist", format("%s,1000", first));
    put_in(card, "numa_node", "-1");
    ck_assert_str_eq(must(CTL "run --bind -- %s", show), all);
    put_in(card, "numa_node", "0");
    ck_assert_str_eq(must(CTL "run -- %s", show), all);
    ck_assert_str_eq(must(CTL "run --bind -- %s | cut -f 2", show), first);
    put_in(card, "local_cpulist", "1000");
    ck_assert_str_eq(must(CTL "run --bind -- %s", show), all);
}
