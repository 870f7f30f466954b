/* hwprobectl export, and the daemon's env file. */
#include "tests/cli/fleet/names.h"
#include "tests/support/bus.h"
#include "tests/support/machine.h"

TEST(the_daemon_keeps_env_current)
{
    const char *show = ". run/env && echo $HWPROBE_CLASS $HWPROBE_GPUS $HWPROBE_GPU_NAME";

    machine_base();
    daemon_start("hwprobed --root m");
    ck_assert_str_eq(must("%s", show), "x86_cpu 0");

    machine_amd_card("0000:03:00.0");
    call("Rescan");
    ck_assert_str_eq(must("%s", show), "rocm_discrete 1 Radeon RX 7900 XTX");
}

TEST(the_daemon_and_the_verb_write_the_same_env)
{
    put_profile_named(AWKWARD_NAME);
    daemon_start("hwprobed --profile p.json");
    ck_assert_str_eq(must("hwprobectl export env"), must("cat run/env"));
}

TEST(sh_reads_back_every_value)
{
    const char *names[] = { AWKWARD_NAME, "~", "a:~/b", "*", " edges ", "\\", "'", "a;b&c|d", "" };

    FOREACH (name, names) {
        put_profile_named(*name);

        const char *expected = jq(must("hwprobectl --profile p.json profile"),
                                  "[.hardware_class, .arch, .host_os, .board, .cpu_model, \"\","
                                  ".n_logical, .n_physical, \"0-7\", .numa_nodes, .ram_total_bytes,"
                                  ".accelerator, .gpu_name, .gpu_mem_bytes, .supports_bf16,"
                                  ".supports_fp16, .thermal_state, (.tags | join(\" \")), 1, 0]"
                                  "| map(tostring) | join(\"\\n\")");
        must("hwprobectl --profile p.json export env --output env");
        ck_assert_str_eq(must("set -a && . ./env && printenv $(cut -d= -f1 env)"), expected);
    }
    ck_assert(!exists("ran"));
}

TEST(an_endless_name_does_not_keep_programs_from_starting)
{
    put_profile_named(format("%0*d", 200000, 1));
    must("hwprobectl --profile p.json export env --output env");
    ck_assert_str_eq(must("set -a && . ./env && printenv HWPROBE_GPU_NAME | wc -c"), "65536");
}

/* The lines that break NFD's rules for a feature file. */
static const char *invalid_labels(const char *file)
{
    const char *word = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";

    ck_assert_str_ne(must("cat %s", file), "");
    must("[ $(wc -c <%s) -le 65536 ]", file);
    return run("LC_ALL=C grep -Ev '^#|^([a-z0-9]+[.])+feature[.]node[.]kubernetes[.]io/%s=(%s)?$' "
               "%s",
               word, word, file)
        .out;
}

TEST(nfd_labels_are_valid_whatever_the_name)
{
    const char *names[] = {
        AWKWARD_NAME, "显卡", "._-", "", format("%0*d-tail", 62, 1), format("%0*d", 100000, 1)
    };

    put("bad", "a.feature.node.kubernetes.io/x=-1\n");
    ck_assert_str_ne(invalid_labels("bad"), "");
    FOREACH (name, names) {
        put_profile_named(*name);
        must("hwprobectl --profile p.json export nfd --output labels");
        ck_assert_str_eq(invalid_labels("labels"), "");
    }
}

TEST(nfd_labels_describe_the_machine)
{
    machine_base();
    machine_amd_card("0000:03:00.0");
    put("c.conf", format("[Tags]\nbig = gpu_mem>=24G\n_npu = rocm\nt%0*d = rocm\n", 62, 1));
    must("hwprobectl --root m --config c.conf export nfd --output labels");

    const char *labels = must("cat labels");
    ck_assert_str_eq(invalid_labels("labels"), "");
    assert_contains(labels, "hwprobe.feature.node.kubernetes.io/class=rocm_discrete\n");
    assert_contains(labels, "/gpu_name=Radeon-RX-7900-XTX\n");
    assert_contains(labels, "/gpu_mem_gb=25\n");
    assert_contains(labels, "\ntag.hwprobe.feature.node.kubernetes.io/big=true\n");
    assert_contains(labels, format("/t%0*d=true\n", 62, 1));
    assert_lacks(labels, "npu=true");
}

TEST(metrics_give_usability_memory_and_heat)
{
    machine_base();
    machine_amd_card("0000:03:00.0");
    machine_pci("0000:04:00.0", "10de:2684", "030000", NULL);
    machine_zone(0, 85500);

    const char *metrics = must("hwprobectl --root m export prometheus");
    assert_contains(metrics, "hwprobe_info{class=\"rocm_discrete\",");
    assert_contains(metrics, "usable{accelerator=\"pci-0000:03:00.0\",kind=\"gpu_discrete\"} 1\n");
    assert_contains(metrics, "usable{accelerator=\"pci-0000:04:00.0\",kind=\"gpu_discrete\"} 0\n");
    assert_contains(metrics, "reason{accelerator=\"pci-0000:04:00.0\",reason_code=\"no_driver\"");
    assert_contains(metrics, "memory_bytes{accelerator=\"pci-0000:03:00.0\"} 25753026560\n");
    assert_lacks(metrics, "memory_bytes{accelerator=\"pci-0000:04:00.0\"");
    assert_contains(metrics, "label=\"acpitz\"} 85.5\n");
    assert_contains(metrics, "hwprobe_thermal_state{state=\"hot\"} 1\n");
    assert_contains(metrics, "hwprobe_thermal_state{state=\"nominal\"} 0\n");
}

TEST(vllm_omni_gets_the_names_that_it_knows)
{
    const char *names[][2] = { { "cuda_shared", "cuda_discrete" },
                               { "rocm_discrete", "cuda_discrete" },
                               { "rocm_shared", "cuda_discrete" },
                               { "cuda_unified", "cuda_unified" },
                               { "none", "none" } };

    FOREACH (pair, names) {
        put("p.json", format("{\"accelerator\": \"%s\", \"gpu_mem_bytes\": 5}", (*pair)[0]));
        assert_jq(must("hwprobectl --profile p.json export vllm-omni"),
                  "\"\\(.accelerator) \\(.gpu_mem_bytes)\"", format("%s 5", (*pair)[1]));
    }
}

#define VLLM_OMNI(snapshot)                                                                        \
    must("hwprobectl --root $SOURCE/snapshots/" snapshot " export vllm-omni")

TEST(vllm_omni_finds_a_cuda_device_where_memory_is_shared)
{
    const char *kinds = "[.accelerator, .accelerators[].kind] | join(\" \")";

    assert_jq(VLLM_OMNI("gb10"), kinds, "cuda_discrete gpu_discrete");
    assert_jq(VLLM_OMNI("jetson-orin"), kinds, "cuda_unified gpu_discrete");
    assert_jq(VLLM_OMNI("strix-halo"), kinds, "cuda_discrete gpu_integrated npu");
}

TEST(vllm_omni_gets_the_dtypes_of_what_it_will_run_on)
{
    assert_jq(VLLM_OMNI("arc-desktop"), ".supports_bf16", "false");
    assert_jq(VLLM_OMNI("jetson-orin"), ".supports_bf16", "true");
    assert_jq(VLLM_OMNI("kunlun-server"), ".supports_bf16", "false");
    must("cp -a $SOURCE/snapshots/kunlun-server m && sed -i '/^flags/s/$/ amx_bf16/' "
         "m/proc/cpuinfo");
    assert_jq(must("hwprobectl --root m export vllm-omni"), ".supports_bf16", "true");
}

TEST(exports_describe_the_machine_and_not_the_caller)
{
    /* The daemon's machine has a card whose nodes this process does not have. */
    machine_base();
    machine_nvidia_card("0000:01:00.0", 200);
    daemon_start("hwprobed --root m");
    ck_assert_str_eq(must("hwprobectl advise device"), "cpu");
    assert_contains(must("CUDA_VISIBLE_DEVICES= hwprobectl export env"), "CLASS=cuda_discrete\n");
}

TEST(a_failure_leaves_the_old_file_and_no_other)
{
    machine_base();
    put("out/file", "old\n");
    put("p.json", "{");
    assert_refused(run("hwprobectl --profile p.json export env --output out/file"), 1, "p.json");

    /* As on a full disk: the write fails part of the way. */
    assert_refused(run("trap '' XFSZ; ulimit -f 1; hwprobectl --root m export ansible "
                       "--output out/file"),
                   1, "cannot write out/file: File too large");
    ck_assert_str_eq(must("ls -A out; cat out/file"), "file\nold");
    assert_refused(run("hwprobectl --root m export env --output none/file"), 1, "none/file");
}

TEST(output_replaces_only_regular_files)
{
    machine_base();
    must("mkfifo pipe && echo old >file && ln file reader && ln -s file link");
    assert_refused(run("hwprobectl --root m export env --output pipe"), 1, "not a regular file");
    must("hwprobectl --root m export env --output link && [ -p pipe ] && [ -L link ]");
    assert_contains(must("cat file"), "HWPROBE_CLASS=x86_cpu");
    ck_assert_str_eq(must("cat reader"), "old");
}

TEST(misuse_is_named)
{
    assert_refused(run("hwprobectl export"), 2, "usage");
    assert_refused(run("hwprobectl export yaml"), 2, "unknown format \"yaml\"");
    assert_refused(run("hwprobectl export env --json"), 2, "no JSON form");
    assert_refused(run("hwprobectl export env --follow --interval 5"), 2, "only for");
    assert_refused(run("hwprobectl export prometheus --follow --interval 0"), 2,
                   "a time from 1ms up");
}

static void await_file(const char *path, const char *part)
{
    must("until grep -qsF '%s' %s; do sleep 0.05; done", part, path);
}

TEST(follow_keeps_the_file_current_across_a_daemon_restart)
{
    machine_base();
    daemon_start("hwprobed --root m");

    struct process *exporter = start("hwprobectl export nfd --follow --output labels");
    await_file("labels", "class=x86_cpu");
    machine_amd_card("0000:03:00.0");
    call("Rescan");
    await_file("labels", "class=rocm_discrete");

    daemon_stop(SIGTERM);
    machine_unplug("0000:03:00.0");
    daemon_start("hwprobed --root m");
    await_file("labels", "class=x86_cpu");
    ck_assert_int_eq(finish(exporter, SIGTERM), 128 + SIGTERM);
}

TEST(follow_writes_only_what_has_changed)
{
    machine_base();
    machine_zone(0, 40000);
    daemon_start("hwprobed --root m");

    struct process *exporter = start("hwprobectl export nfd --follow");
    struct process *witness = start("hwprobectl export env --follow");
    await_line(exporter, "/class=x86_cpu");
    await_line(witness, "THERMAL_STATE=nominal");
    machine_zone(0, 90000);
    call("Rescan");
    await_line(witness, "THERMAL_STATE=hot");
    machine_amd_card("0000:03:00.0");
    call("Rescan");
    assert_contains(await_line(exporter, "/class="), "rocm_discrete");
}

TEST(follow_refreshes_temperatures_that_no_signal_tells_of)
{
    machine_base();
    machine_zone(0, 40000);
    daemon_start("hwprobed --root m");
    subscribe();

    struct process *exporter = start("hwprobectl export prometheus --follow --interval 100ms");
    await_line(exporter, "\"} 40");
    machine_zone(0, 41500);
    ck_assert_int_eq(stray_changes(), 0);
    await_line(exporter, "\"} 41.5");
}
