/* `ps`: who uses, claims and waits. */
#include "tests/cli/run/cards.h"
#include "tests/support/nvml.h"

static void put_command_line(int pid, const char *words, size_t size)
{
    put_bytes(format("m/proc/%d/cmdline", pid), words, size);
}

TEST(jobs_claims_and_the_queue_are_one_table_of_80_columns)
{
    static const char line[] = "/home/ann/venv/bin/python\0train.py\0--name\0\033[2J\xff\n"
                               "and a great many more words, far more than a table has room for";

    machine_base();
    radeon(0, 10);
    radeon(1, 24);
    rocm_process(4242, "python", 1, 10);
    put_command_line(4242, line, sizeof line);
    put("m/proc/4242/cgroup", "0::/system.slice/a-unit-with-a-very-long-name.service\n");
    struct process *holder = hold(CTL "run --mem 8G"), *first = enqueue("--count 2"),
                   *second = enqueue("");

    const char *jobs = must(CTL "--json ps");
    assert_jq(jobs, "map([.state, .pid, .mem_bytes, .claimed_bytes, (.devices | length)])",
              format("[[\"running\",4242,10000000000,null,1],[\"running\",null,4000000000,null,1],"
                     "[\"claimed\",%d,null,8000000000,1],[\"waiting\",%d,null,null,2],[\"waiting\","
                     "%d,null,null,2]]",
                     process_pid(holder), process_pid(first), process_pid(second)));
    assert_jq(jobs, "[.[0, 2].user]", format("[\"nobody\",\"%s\"]", must("id -un")));
    assert_jq(jobs, ".[2].since_usec / 1e6 > now - 600", "true");

    const char *table = must(CTL "ps");
    put("table", table);
    assert_contains(table, " 9536MiB ");
    assert_contains(table, "(7629MiB)");
    assert_contains(table, " python tra");
    assert_contains(table, "(no visible pro");
    assert_contains(table, "1 of 0-1");
    assert_lacks(table, "\033");
    ck_assert_int_eq(run("LC_ALL=C.UTF-8 grep -E '.{81}' table").status, 1);
    assert_jq(must(CTL "--json ps index=1"), "map(.state) | join(\" \")",
              "claimed waiting waiting");
}

TEST(the_processes_below_one_run_are_one_job)
{
    machine_base();
    radeon(0, 20);
    radeon(1, 20);
    int pid = process_pid(hold(CTL "run --count 2 'free>=1G'"));

    for (int card = 0; card < 2; card++) {
        rocm_process(4190000 + card, "python", card + 1, 4);
        put(format("m/proc/%d/stat", 4190000 + card),
            format("%d (a) b) S %d 0 0\n", 4190000 + card, pid));
    }
    assert_jq(must(CTL "--json ps"), "map([.state, .pid, .mem_bytes, .claimed_bytes])",
              format("[[\"running\",%d,8000000000,48000000000]]", pid));
}

TEST(a_process_that_proc_hides_is_not_named)
{
    machine_base();
    radeon(0, 14);
    rocm_process(4242, NULL, 1, 10);
    assert_jq(must(CTL "--json ps"), "map([.pid, .mem_bytes, .unowned])",
              "[[null,10000000000,true]]");
}

TEST(an_idle_machine_has_no_row)
{
    machine_base();
    put_in(radeon(0, 24), "mem_info_vram_used", "30000000");
    ck_assert_str_eq(must(CTL "--json=short ps"), "[]");
    assert_contains(run(CTL "ps").err, "no job");
    assert_refused(run(CTL "ps 'fre>1'"), 2, "fre");
}

TEST(ten_thousand_processes_of_nvmls_are_all_listed)
{
    nvidia_cards(1);
    must("cd %s && seq -f '%%.0f 1000000 0' 4100001 4110000 >compute && cp compute graphics",
         nvml_gpu(0, slot_of(0)));
    ck_assert_str_eq(must(LIVE WITH_NVML "hwprobectl --config /dev/null --json readings | jq -c "
                                         "'.[0] | [.process_count, (.processes | length)]'"),
                     "[10000,10000]");
}
