/* `hwprobectl top`, in a tmux server of the test's own. */
#include <signal.h>

#include "tests/readings/cards.h"

#define TMUX "tmux -u -S $PWD/tmux.socket -f /dev/null "

static const char *await_screen(const char *options, const char *part)
{
    const char *screen = "";

    for (int tries = 0; tries < 400 && !strstr(screen, part); tries++) {
        usleep(50000);
        screen = must(TMUX "capture-pane -p %s", options);
    }
    assert_contains(screen, part);
    return screen;
}

static void start_top(const char *environment)
{
    start(TMUX "-D");
    while (!exists("tmux.socket"))
        usleep(10000);
    must(TMUX "new-session -d -x 80 -y 24 '%s hwprobectl --root m top --interval 100ms; "
              "echo status $?; stty -a | grep -o \" .\\?echo \"; sleep 600' \\; set status off \\; "
              "resize-window -x 80 -y 24",
         environment);
}

static void press(const char *keys)
{
    must(TMUX "send-keys %s", keys);
}

static void put_eight_cards(void)
{
    machine_base();
    for (int i = 0; i < 8; i++)
        busy_radeon(format("0000:%02x:00.0", i + 1), i, 10 * i + 1, 3 * i + 1);
    put_process(4242, "vllm", "/system.slice/vllm.service");
    put_client(4242, 3, "dri/renderD135", 1, "drm-resident-vram:\t2000000000\n");
}

TEST(eight_cards_with_their_jobs_claims_and_queue_fit_80_by_24_and_q_quits)
{
    put_eight_cards();
    put("m/proc/4242/status", "Uid:\t65534\n");
    put_in("m/sys/bus/pci/devices/0000:07:00.0", "ras/umc_err_count", "ue: 1\nce: 0");
    await_line(
        start("hwprobectl --root m run --mem 1GiB index=1 -- sh -c 'echo go; exec sleep 600'"),
        "go");
    await_line(start("hwprobectl --root m run --wait --count 2 'index>3' -- train"), "waiting");
    start_top("LC_ALL=C.UTF-8");

    const char *screen = await_screen("", "q quit");
    assert_contains(screen, "8 accelerators, 1 free, 1 job waiting");
    assert_contains(
        screen, "  0 RX 7900 XTX   free           ▏···   1% ▏···     953/24560MiB  61C   212/327W");
    assert_contains(screen, format("  1 RX 7900 XTX   %s ", must("id -un")));
    assert_contains(screen, "  2 RX 7900 XTX   in use ");
    assert_contains(screen, "  6 RX 7900 XTX   failed ");
    assert_contains(screen, "  6 failed: ");
    assert_contains(screen, "  7 RX 7900 XTX   nobody ");
    await_screen("-e", "\033[32m");

    must(TMUX "resize-window -x 200 -y 50");
    screen = await_screen("", "7 power, to 327W");
    assert_contains(screen, "vllm.service");
    assert_contains(screen, "(1024MiB)");
    assert_contains(screen, "2 of 4-5,7");

    await_line(start("hwprobectl --root m run --wait --count 2 'index<2' -- train"), "waiting");
    await_screen("", format("kept for %s", must("id -un")));

    press("'?'");
    await_screen("", "reverse the order");
    press("q q");
    assert_contains(await_screen("", " echo"), "status 0");
}

/* A process of the test's own, which the tree shows on the card. */
static struct process *real_job(const char *name, int gigabytes)
{
    must("cp /bin/sleep %s", name);
    struct process *job = start("sh -c 'echo go; exec ./%s 600'", name);

    await_line(job, "go");
    put_process(process_pid(job), name, "/");
    put_client(process_pid(job), 3, "dri/renderD128", gigabytes,
               format("drm-resident-vram:\t%d000000000\n", gigabytes));
    return job;
}

TEST(jobs_are_sorted_and_filtered_and_signalled_only_after_a_question)
{
    machine_base();
    busy_radeon(FIRST, 0, 50, 6);
    struct process *small = real_job("smalljob", 1), *large = real_job("largejob", 5);
    put(format("m/proc/%d/status", process_pid(small)), format("Uid:\t%d\n", getuid()));
    start_top("LC_ALL=C.UTF-8");
    await_screen("", "smalljob");

    press("s r");
    const char *screen = await_screen("", "sort: memory reversed");
    ck_assert(strstr(screen, "smalljob") < strstr(screen, "largejob"));
    press("u");
    assert_lacks(await_screen("", "u all users"), "largejob");
    press("u / L A R G E Enter");
    assert_lacks(await_screen("", "filter: LARGE"), "smalljob");

    press("x");
    await_screen("", "First mark a process");
    press("Down x");
    await_screen("",
                 format("Signal process %d of %s, largejob?", process_pid(large), must("id -un")));
    press("n");
    await_screen("", "No signal was sent");
    press("x y");
    ck_assert_int_eq(finish(large, 0), 128 + SIGTERM);

    /* The tree still lists it, as a snapshot of another machine would. */
    press("x");
    await_screen("", "has ended, or is not one of this machine's");
    ck_assert_int_eq(finish(small, SIGKILL), 128 + SIGKILL);
}

TEST(it_follows_the_size_and_hotplug)
{
    put_eight_cards();
    start_top("LC_ALL=C.UTF-8");
    await_screen("", "8 accelerators");

    must(TMUX "resize-window -x 80 -y 12");
    assert_lacks(await_screen("", "scroll to 4 more"), "  4 RX");
    press("j");
    await_screen("", "  4 RX");
    must(TMUX "resize-window -x 3 -y 2");
    await_screen("", "hwp");
    must(TMUX "resize-window -x 160 -y 40");
    await_screen("", "0000:08:00.0");

    machine_unplug("0000:01:00.0");
    must("rm m/dev/dri/renderD128");
    assert_lacks(await_screen("", "7 accelerators"), "0000:01:00.0");
}

TEST(no_color_and_a_plain_locale_are_honoured_and_ctrl_c_restores_the_terminal)
{
    machine_base();
    busy_radeon(FIRST, 0, 50, 24);
    put_process(10, "a\033[2Jb", "/");
    put_client(10, 3, "dri/renderD128", 1, "");
    start_top("trap : INT; LC_ALL=C NO_COLOR=1");

    const char *screen = await_screen("-e", "q quit");
    put("screen", screen);
    ck_assert_int_eq(run("grep -P '\\x1b\\[[0-9;]*3[0-7][;m]|[\\x80-\\xff]' screen").status, 1);
    assert_contains(await_screen("", "##.."), "[2Jb");
    must(TMUX "send-keys C-c");
    assert_contains(await_screen("", " echo"), "status 130");
}

TEST(off_a_terminal_it_prints_samples_and_loads_no_ncurses)
{
    machine_base();
    busy_radeon(FIRST, 0, 50, 24);

    struct result result = run("LD_DEBUG=libs hwprobectl --root m top --count 2 --interval 100ms");
    const char *once = must("hwprobectl --root m readings");
    ck_assert_str_eq(result.out, format("%s\n\n%s\n", once, once));
    assert_contains(result.err, "libjson-c");
    assert_lacks(result.err, "curses");
    assert_refused(run("hwprobectl --root m top --interval 0"), 2, "--interval");
    assert_refused(run("hwprobectl --root m top --count 0"), 2, "--count");
    assert_refused(run("hwprobectl --root m top 'fre>1'"), 2, "fre");
}
