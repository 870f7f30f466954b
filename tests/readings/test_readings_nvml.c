/* NVIDIA's cards, through the stand-in for NVML; and our declarations, against NVIDIA's header. */
#include "tests/readings/cards.h"

#define VALUES ".[0] | del(.id, .claimed, .processes)"

TEST(a_geforce_gives_all_its_values_and_processes)
{
    machine_base();

    const char *gpu = busy_geforce(FIRST, 0);
    put_in(gpu, "reasons", "0x4");
    put_in(gpu, "compute", "100 7000000000 60\n101 18446744073709551615 0");
    put_in(gpu, "graphics", "100 7000000000 60\n102 500 4");
    put_process(100, "vllm", "/system.slice/vllm.service");

    const char *readings = live();
    assert_jq(readings, VALUES,
              "{\"busy_percent\":64,\"mem_used_bytes\":8000000000,\"mem_free_bytes\":17757220864,"
              "\"temp_mc\":40000,\"power_mw\":300000,\"power_limit_mw\":450000,"
              "\"energy_mj\":123456789,\"clock_mhz\":2520,\"mem_clock_mhz\":10501,"
              "\"fan_percent\":55,\"link_gen\":4,\"link_width\":16,\"throttled\":[\"power\"],"
              "\"process_count\":3}");
    assert_jq(readings, ".[0].processes | map([.pid, .mem_bytes, .busy_percent])",
              "[[100,7000000000,60],[102,500,4],[101,null,0]]");
    assert_jq(readings, ".[0].processes[0] | [.command, .unit]", "[\"vllm\",\"vllm.service\"]");
}

TEST(what_is_not_supported_or_absurd_is_left_out)
{
    machine_base();
    machine_nvidia_card(FIRST, 0);
    put_all(nvml_gpu(0, FIRST), "busy=rubbish fan=65535 used=99000000000 power=4294967295");
    assert_jq(live(), VALUES, "{\"temp_mc\":40000,\"throttled\":[]}");
}

TEST(the_softer_sign_of_heat_counts_only_near_the_limit)
{
    machine_base();

    const char *gpu = busy_geforce(FIRST, 0);
    put_all(gpu, "reasons=0x21");
    assert_jq(live(), ".[0].throttled", "[]");
    put_all(gpu, "temp=88");
    assert_jq(live(), ".[0].throttled", "[\"thermal\"]");
}

TEST(under_mig_what_is_free_is_one_instances)
{
    machine_base();
    put_all(busy_geforce(FIRST, 0),
            "mig=1 mig_instances=2 mig_memory=10000000000 mig_used=1000000000");
    assert_jq(live(), ".[0] | [.mem_used_bytes, .mem_free_bytes, .instances[1]]",
              "[2000000000,9000000000,{\"index\":1,\"mem_bytes\":10000000000,"
              "\"mem_used_bytes\":1000000000,\"mem_free_bytes\":9000000000}]");
}

TEST(unified_memory_is_the_processes_and_what_the_machine_has_available)
{
    machine_base();

    const char *gpu = busy_geforce(FIRST, 0);
    put_all("m/sys/bus/pci/devices/" FIRST, "device=0x2e12");
    must("rm %s/memory", gpu);
    put_in(gpu, "compute", "100 6000000000 0\n101 500 0");
    assert_jq(live(), ".[0] | [.mem_used_bytes, .mem_free_bytes, .link_gen]",
              "[6000000500,12288000000,null]");
}

TEST(a_card_that_hangs_or_a_library_that_crashes_costs_no_other_card)
{
    machine_base();

    const char *gpu = busy_geforce(FIRST, 0);
    busy_geforce(SECOND, 1);
    busy_radeon("0000:05:00.0", 0, 7, 2);
    daemon_start(DAEMON_LIVE);
    put_all(gpu, "busy=hang");
    assert_jq(call("Read"), "map([.silent, .busy_percent])", "[[true,null],[null,64],[null,7]]");
    daemon_stop(SIGTERM);

    put_all(gpu, "busy=1");
    daemon_start(DAEMON_LIVE);
    put_all(gpu, "busy=crash");
    assert_jq(call("Read"), "[.[0, 2].busy_percent]", "[null,7]");
}

TEST(one_sleeping_card_keeps_nvml_from_starting)
{
    machine_base();
    busy_geforce(FIRST, 0);
    busy_geforce(SECOND, 1);
    put_all("m/sys/bus/pci/devices/" SECOND, "power/runtime_status=suspended");
    assert_jq(live(), "map([.asleep, .resting])", "[[null,true],[true,null]]");
    ck_assert_int_eq(nvml_starts(), 0);
}

TEST(a_real_gpus_steady_values_agree_with_nvidia_smi)
{
    struct result smi = run("nvidia-smi --query-gpu=enforced.power.limit,memory.used,memory.free "
                            "--format=csv,noheader,nounits");

    if (smi.status || !*smi.out || strstr(smi.out, "N/A"))
        skip("it needs an idle NVIDIA card and nvidia-smi");
    assert_jq(
        must("hwprobectl --local --json readings cuda"),
        format("[.[] | .power_limit_mw / 1000, .mem_used_bytes / 1048576, "
               ".mem_free_bytes / 1048576] | [., [%s]] | transpose | all(.[0] - .[1] | fabs < 2)",
               must("echo '%s' | paste -sd,", smi.out)),
        "true");
}

TEST(our_declarations_are_those_of_nvidias_header)
{
    const char *found = must("ls $NVML_INCLUDE/nvml.h /usr/include/nvml.h "
                             "/usr/local/cuda/include/nvml.h 2>/dev/null | head -n 1");

    if (!*found) {
        skip_unless_asked("all");
        if (run("micromamba create -qy -p $PWD/cuda -c conda-forge --no-deps cuda-nvml-dev").status)
            skip("no nvml.h: name its folder in NVML_INCLUDE, or install micromamba");
        found = must("ls cuda/targets/*/include/nvml.h");
    }
    must(COMPILER " -fsyntax-only -Werror -I$SOURCE -isystem $(dirname %s) "
                  "-x c $SOURCE/tests/readings/nvml_twin.c.in",
         found);

    /* Each function in the worker's table is one that NVIDIA declares. */
    const char *names = must(
        "sed -n 's/^ *X(\\([A-Za-z0-9_]*\\),.*/nvml\\1/p' $SOURCE/worker/nvml_types.h | xargs");
    assert_contains(names, "nvmlInit_v2");
    ck_assert_str_eq(
        must("for name in %s; do grep -q \"$name *(\" %s || echo $name; done", names, found), "");
}
