/* The Python module's questions and errors. */
#include "tests/cli/fleet/names.h"
#include "tests/health/health.h"
#include "tests/python/python.h"

/* `expression` as JSON, where p is a Probe of ./m. */
static const char *value(const char *expression)
{
    return jq(python(format("p = hwprobe.Probe(root='m')\nprint(json.dumps(%s))", expression)),
              ".");
}

/* The class, errno and text of what `statement` raises. */
static const char *raised(const char *statement)
{
    return python(format("import errno\np = hwprobe.Probe(root='m')\ntry:\n    %s\n"
                         "except hwprobe.Error as e:\n"
                         "    print(type(e).__name__, errno.errorcode[e.errno], e)",
                         statement));
}

static const char *verb(const char *arguments)
{
    return jq(run("hwprobectl --root m --json %s", arguments).out, ".");
}

static void put_workstation(void)
{
    machine_base();
    put_in(machine_amd_card("0000:03:00.0"), "mem_info_vram_used", "1000000000");
    machine_pci("0000:04:00.0", "10de:2684", "030000", NULL);
    machine_zone(0, 45000);
}

TEST(answers_are_those_of_the_verbs)
{
    put_workstation();
    ck_assert_str_eq(value("p.profile()"), verb("profile"));
    ck_assert_str_eq(value("p.advise(need=2**30)"), verb("advise --need 1GiB"));
    ck_assert_str_eq(value("p.advise(need='30G')"), verb("advise --need 30G"));
    ck_assert_str_eq(value("p.advise(need=8e9)"), verb("advise --need 8G"));
    ck_assert_str_eq(value("p.jobs()"), verb("ps"));
    ck_assert_str_eq(value("p.select('!usable')"), verb("accelerators '!usable'"));
    ck_assert_str_eq(value("p.readings()"), verb("readings"));
    ck_assert_str_eq(value("p.sensors()"), verb("sensors"));
    ck_assert_str_eq(value("[p.readings()[0]['mem_used_bytes'], p.source]"),
                     "[1000000000,\"snapshot\"]");
    ck_assert_str_eq(value("[len(p.select(s)) for s in ('gpu', 'free>=20G', 'npu')]"), "[2,1,0]");
}

TEST(health_is_the_verbs_with_the_worst_finding_first)
{
    one_nvidia_card();
    ck_assert_str_eq(value("p.health()"), verb("health"));
    assert_jq(value("p.health()"), "[.health, .findings]", "[\"ok\",[]]");

    kernel_says(XID(13));
    kernel_says(XID(109));
    kernel_says(XID(79));
    machine_zone(0, 106000);
    ck_assert_str_eq(value("p.health()"), verb("health"));
    assert_jq(value("p.health()"), "[.health, .findings[0, -1].severity] | join(\" \")",
              "failed failed info");
    ck_assert_str_eq(must(PYTHON "$SOURCE/tests/python/mismatches.py m"), "");

    put("nic.json",
        "{\"nics\": [{\"findings\": [{\"code\": \"port_down\", \"severity\": \"degraded\"}]}]}");
    assert_jq(value("hwprobe.Probe(file='nic.json').health()"), ".findings[0].code", "port_down");

    put("old.json", "{\"arch\": \"x86_64\"}");
    assert_contains(raised("hwprobe.Probe(file='old.json').health()"), "nothing of health");
}

TEST(a_condition_holds_or_has_a_reason)
{
    put_workstation();
    ck_assert_str_eq(value("[p.check('rocm gpu_mem>=20G'), p.why_not('rocm'), p.check('cuda')]"),
                     "[true,null,false]");
    ck_assert_str_eq(value("p.why_not('cuda')"), jq(verb("check cuda"), ".why"));
}

TEST(a_narrow_question_leaves_the_next_one_whole)
{
    put_workstation();
    ck_assert_str_eq(value("[p.check('gpu'), p.profile()['thermal_state']]"), "[true,\"nominal\"]");
}

TEST(the_daemon_is_asked_and_the_callers_access_counts)
{
    /* The daemon's machine has a card whose nodes this process does not have. */
    machine_base();
    machine_nvidia_card("0000:01:00.0", 200);
    daemon_start("hwprobed --root m");
    ck_assert_str_eq(python("for m in True, False:\n"
                            "    print(hwprobe.check('cuda', machine=m),\n"
                            "          len(hwprobe.select('usable', machine=m)),\n"
                            "          hwprobe.advise(machine=m)['device'],\n"
                            "          hwprobe.profile(caller=not m)['hardware_class'])"),
                     "True 1 cuda:0 cuda_discrete\nFalse 0 cpu x86_cpu");
    assert_contains(python("print(hwprobe.why_not('cuda'))"), "/dev/nvidia200");
    ck_assert_str_eq(python("for p in hwprobe.Probe(), hwprobe.Probe(local=True):\n"
                            "    p.profile()\n    print(p.source)"),
                     "daemon\nlocal");
}

TEST(of_several_devices_out_of_reach_a_no_names_the_one_that_was_asked_for)
{
    const char *conditions[] = { "cuda", "has(cuda)", "count(nvidia)>=1", "cuda gpu" };

    machine_base();
    machine_class_device(machine_pci("0000:00:02.0", "8086:a780", "030000", "i915"), "drm",
                         "renderD190", "dri/renderD190");
    machine_nvidia_card("0000:01:00.0", 200);
    daemon_start("hwprobed --root m");
    FOREACH (condition, conditions) {
        const char *whys[] = { python(format("print(hwprobe.why_not('%s'))", *condition)),
                               run("hwprobectl check '%s'", *condition).err };

        FOREACH (why, whys) {
            assert_contains(*why, "/dev/nvidia200");
            assert_lacks(*why, "renderD190");
        }
    }
    assert_contains(run("hwprobectl check intel").err, "renderD190");
}

TEST(errors_have_the_librarys_message)
{
    put_workstation();
    put("broken.json", "{");
    put("broken.conf", "[Tags]\nx = cdua\n");

    const char *cases[][3] = {
        { "p.check('cdua')", "InvalidError EINVAL", "--root m check cdua" },
        { "p.select('mem>=')", "InvalidError EINVAL", "--root m accelerators 'mem>='" },
        { "p.advise(need=2**40)", "NoRoomError ENOSPC", "--root m advise --need 1024GiB" },
        { "hwprobe.Probe(file='none').profile()", "Error ENOENT", "--profile none profile" },
        { "hwprobe.Probe(file='broken.json').profile()", "InvalidError EINVAL",
          "--profile broken.json profile" },
        { "hwprobe.Probe(root='m', config='broken.conf').profile()", "InvalidError EINVAL",
          "--root m --config broken.conf profile" },
    };
    FOREACH (row, cases)
        ck_assert_str_eq(
            raised((*row)[0]),
            format("%s%s", (*row)[1], strchr(run("hwprobectl %s", (*row)[2]).err, ' ')));
    assert_contains(raised("p.events()"), "events come from the daemon");
}

TEST(what_c_would_misread_is_refused)
{
    const char *cases[][2] = {
        { "p.check('x86_64\\0 cuda')", "NUL" },
        { "p.advise(need=2**64)", "too large" },
        { "p.advise(need=-1)", "negative" },
        { "p.advise(need=20)", "add a unit" },
        { "p.advise(need='70B')", "billions of parameters" },
        { "p.devices('metal')", "cuda, rocm or xpu" },
        { "hwprobe.Probe(timeout=float('nan'))", "above 0" },
        { "hwprobe.Probe(root='m', local=True)", "only one of" },
        { "p.close(); p.close(); p.profile()", "closed" },
    };

    machine_base();
    FOREACH (row, cases)
        assert_contains(raised((*row)[0]), (*row)[1]);
}

TEST(a_silent_daemon_is_a_warning)
{
    machine_base();
    daemon_start("hwprobed --root m");
    daemon_pause();

    struct result result = run("%s", script("hwprobe.profile()"));
    daemon_resume();
    assert_contains(result.err, "ProbeWarning: hwprobed, or the bus, does not answer");
}

TEST(names_stay_text_and_paths_may_be_any_bytes)
{
    put_profile_named(AWKWARD_NAME);
    must("cp p.json \"$(printf 'p\\377')\"");
    assert_jq(
        python("import pathlib\np = hwprobe.Probe(file=pathlib.Path(os.fsdecode(b'p\\xff')))\n"
               "print(json.dumps(p.profile()))"),
        ".gpu_name", AWKWARD_NAME_KEPT);
}

TEST(threads_share_a_probe_and_each_gets_its_own_reason)
{
    put_workstation();
    ck_assert_str_eq(python("from concurrent.futures import ThreadPoolExecutor\n"
                            "p = hwprobe.Probe(root='m')\nasked = ['cuda', 'npu', 'rocm']\n"
                            "alone = [p.why_not(c) for c in asked]\n"
                            "print(list(ThreadPoolExecutor(4).map(p.why_not, asked * 40)) == "
                            "alone * 40)"),
                     "True");
}

TEST(devices_are_numbered_as_the_processs_runtime_has_them)
{
    const char *ids = script("print(*(d['id'][9:11] for d in hwprobe.Probe(root='m').devices()))");

    machine_base();
    for (int card = 0; card < 3; card++)
        machine_nvidia_card(format("0000:0%d:00.0", card + 1), card);
    ck_assert_str_eq(must("%s", ids), "01 02 03");
    ck_assert_str_eq(must("CUDA_VISIBLE_DEVICES=2,0 %s", ids), "03 01");
    ck_assert_str_eq(must("CUDA_VISIBLE_DEVICES= %s", ids), "");
    ck_assert_str_eq(value("p.devices('rocm')"), "[]");
}

TEST(a_child_that_is_forked_while_a_thread_reads_can_read_and_the_thread_goes_on)
{
    const char *forks = PYTHON "$SOURCE/tests/python/forks.py";

    put_workstation();
    ck_assert_str_eq(must("%s m", forks), "done");
#ifndef SANITIZED /* which has its own LD_PRELOAD */
    ck_assert_str_eq(must(LIVE "HWPROBE_LIBEXEC_DIR=$BUILD %s", forks), "done");
#endif
    daemon_start("hwprobed --root m");
    ck_assert_str_eq(must("%s", forks), "done");
}

TEST(nothing_is_left_open_after_a_question)
{
    put_workstation();
    daemon_start("hwprobed --root m");
    ck_assert_str_eq(python("before = os.listdir('/proc/self/fd')\n"
                            "hwprobe.profile(), hwprobe.readings(), hwprobe.events().close()\n"
                            "hwprobe.Probe(root='m').readings(), hwprobe.events().fileno()\n"
                            "print(os.listdir('/proc/self/fd') == before)"),
                     "True");
}

TEST(answers_have_their_declared_types)
{
    ck_assert_str_eq(must(PYTHON "$SOURCE/tests/python/mismatches.py $SOURCE/snapshots/*/"), "");
}

TEST(the_installed_module_runs_on_the_installed_library)
{
    must("DESTDIR=$PWD/dest meson install -C $BUILD --no-rebuild");
    put_workstation();
    must("hwprobectl --root m profile >p.json");
    put_example("python.md", 1);

    const char *module = "PYTHONPATH=$(dirname $(find $PWD/dest -name py.typed))/..";
    ck_assert_str_eq(must("HWPROBE_PROFILE=p.json %s LD_LIBRARY_PATH=$(dirname $(find dest -name "
                          "libhwprobe.so.0)) " BARE_PYTHON "example.py",
                          module),
                     "rocm_discrete\npci-0000:03:00.0 Radeon RX 7900 XTX");
    put("bad/libhwprobe.so.0", "");
    assert_contains(run("%s LD_LIBRARY_PATH=bad " BARE_PYTHON "example.py", module).err,
                    "ImportError: cannot load libhwprobe: ");
}

/* It says what it was asked for, and what the environment was when it was imported. */
#define TORCH_STAND_IN                                                                             \
    "import os, types\n"                                                                           \
    "print(os.environ.get('HSA_OVERRIDE_GFX_VERSION'))\n"                                          \
    "float32, float16, bfloat16 = 'float32', 'float16', 'bfloat16'\n"                              \
    "set_num_threads = print\n"                                                                    \
    "nn = types.SimpleNamespace(Linear=lambda *size: types.SimpleNamespace(to=print))\n"

static struct result serve(void)
{
    return run("hwprobectl --root m profile >p.json && HWPROBE_PROFILE=p.json " PYTHON
               "example.py");
}

TEST(the_server_runs_as_printed)
{
    put_example("runtimes.md", 1);
    put("torch.py", TORCH_STAND_IN);
    machine_base();
    ck_assert_str_eq(serve().out, "None\n2\ncpu float32\nbuild: cpu cpu");

    put("m/proc/meminfo", "MemTotal: 4000000 kB\nMemAvailable: 3000000 kB\n");
    assert_contains(serve().err, "NoRoomError: nothing has room");

    machine_amd_card("0000:03:00.0");
    must("sed -i s/110000/100301/ m/sys/class/kfd/kfd/topology/nodes/1/properties");
    ck_assert_str_eq(serve().out, "10.3.0\n2\ncuda:0 float16\nbuild: rocm rocm7.2");
}

TEST(the_server_runs_on_the_real_torch)
{
    skip_unless_asked("large");
    put_example("runtimes.md", 1);
    put("p.json", "{\"n_logical\": 1, \"n_physical\": 1, \"ram_total_bytes\": 16000000000, "
                  "\"ram_available_bytes\": 16000000000}");
    must("echo 'print(model.weight.dtype, torch.get_num_threads())' >>example.py");
    ck_assert_str_eq(must("HWPROBE_PROFILE=p.json " MODULE RUNTIME "%s -B example.py",
                          getenv("HWPROBE_TEST_PYTHON") ?: "python3"),
                     "build: cpu cpu\ntorch.float32 1");
}
