/* hwprobe.conf, its drop-ins, and the administrator's own tags. */
#include "tests/support/bus.h"
#include "tests/support/machine.h"
#include "tests/support/nvml.h"

#define CTL "hwprobectl --root m --config c.conf "
#define OWN_TAGS CTL "get tag_definitions --json=short"

TEST(own_tags_hold_follow_the_heat_and_are_known)
{
    machine_base();

    const char *zone = machine_zone(0, 40000);
    put("c.conf", "[Tags]\ncool = thermal<hot\nbig_gpu = cuda gpu_mem>=20G\nready = cool avx2\n");
    daemon_start("hwprobed --root m --config c.conf");
    subscribe();
    ck_assert_str_eq(must("ls run/tags | grep -E 'cool|big|ready' | xargs"), "cool ready");
    assert_jq(property("KnownTags"), "[\"cool\", \"big_gpu\", \"ready\"] - .", "[]");
    ck_assert_int_eq(run("hwprobectl check big_gpu").status, 1);

    put_in(zone, "temp", "90000");
    call("Rescan");
    ck_assert_str_eq(await_change(), "Generation Profile Tags ThermalState");
    ck_assert(!exists("run/tags/cool") && !exists("run/tags/ready"));
}

TEST(an_own_tag_shadows_a_built_in_one_with_a_warning)
{
    machine_base();
    put("c.conf", "[Tags]\navx2 = avx2 cores>=64\n");

    struct result checked = run(CTL "check avx2");
    ck_assert_int_eq(checked.status, 1);
    assert_contains(checked.err, "c.conf:2: avx2 shadows the built-in tag");
}

TEST(drop_ins_apply_in_order_after_the_main_file)
{
    machine_base();
    put("c.conf", "[Tags]\nmine = cuda\n");
    put("c.conf.d/20-last.conf", "[Tags]\nmine = avx2\n");
    put("c.conf.d/10-first.conf", "[Tags]\nmine = rocm\nmore = mine\n");
    put("c.conf.d/30-old.conf.bak", "rubbish");
    ck_assert_str_eq(must(OWN_TAGS), "[\"mine=avx2\",\"more=mine\"]");
}

TEST(files_as_people_save_them_read_the_same)
{
    static const char *const ways[] = {
        "sed '1s/^/\\xef\\xbb\\xbf/'",
        "sed 's/$/\\r/'",
        "tr '\\n' '\\r'",
        "iconv -t UTF-16",
        "iconv -t UTF-16BE",
        "sed 's/^/ \\t /; s/$/  /'",
        "sed 's/Tags/TAGS/; s/^one/ONE/'",
        "sed 's/\\[Tags\\]/[ Tags ]/'",
        "sed 's/$/ # why; and why not/'",
        "sed 's/$/\\t; why/'",
        "sed 's/= \\(.*\\)/=\"\\1\"/'",
        "head -c -1",
        "sed 's/ /\\xc2\\xa0/g'",
        "sed \"1i# $(printf %0500d 0) = x\"",
    };

    machine_base();
    put("clean.conf", "[Tags]\none = avx2 cores>=2\ntwo = class=x86_cpu\n");
    FOREACH (way, ways)
        ck_assert_str_eq(must("%s <clean.conf >c.conf && " OWN_TAGS, *way),
                         "[\"one=avx2 cores>=2\",\"two=class=x86_cpu\"]");
}

TEST(the_end_of_a_long_line_counts)
{
    machine_base();
    must("printf '[Tags]\\nlong = %%s cuda\\n' \"$(yes avx2 | head -n 300 | xargs)\" >c.conf");
    ck_assert_int_eq(run(CTL "check long").status, 1);
    must("sed -i s/cuda/fma/ c.conf && " CTL "check long");
}

TEST(the_check_before_a_reload_names_a_mistakes_path_line_and_key)
{
    static const char *const mistakes[][2] = {
        { "[Poll]\n\nInterval = soon\n", "c.conf:3: Interval: expected a time" },
        { "[Poll]\nInterval = 0\n", "c.conf:2: Interval: expected a time" },
        { "[Poll]\nInterval = 1,5\n", "c.conf:2: Interval: expected a time" },
        { "[Poll]\nIntervall = 5\n",
          "c.conf:2: Intervall: unknown key in [Poll]; did you mean Interval" },
        { "[Poll]\nVendorTools = no\n", "did you mean VendorTools in [Probe]" },
        { "[Probe]\nVendorTools = maybe\n", "c.conf:2: VendorTools: expected yes or no" },
        { "[Probe]\nIgnoreSensors = Bob's # acpitz\n",
          "c.conf:2: IgnoreSensors: a ' is never closed" },
        { "[Pol]\nInterval = 5\n", "c.conf:2: Interval: unknown section [Pol]" },
        { "Interval = 5\n", "c.conf:1: Interval: is in no section" },
        { "[Poll] Interval = 5\n", "c.conf:1: " },
        { "[Tags]\na = gpu\n  cuda\n", "c.conf:3: expected [Section] or Key = value" },
        { "[Tags]\nbig = cdua\n", "c.conf:2: big: unknown tag \"cdua\"; did you mean \"cuda\"" },
        { "[Tags]\nbig =\n", "c.conf:2: big: the condition is empty" },
        { "[Tags]\ncool = has(cuda temp_mc<80000)\n", "cool: temp_mc changes without notice" },
        { "[Health]\nExpect = gpu !has(claimed)\n", "Expect: claimed changes without notice" },
        { "[Tags]\nloop = loop\n", "c.conf:2: loop: unknown tag" },
        { "[Tags]\n../up = gpu\n", "c.conf:2: ../up: a tag's name" },
        { "[Tags]\nroomy = ram_available_bytes>1G\n",
          "c.conf:2: roomy: ram_available_bytes changes" },
        { "[Probe]\nProfile = gone.json\n", "gone.json: No such file" },
    };

    machine_base();
    FOREACH (mistake, mistakes) {
        put("c.conf", (*mistake)[0]);
        assert_refused(run("hwprobed --check-config --config c.conf"), 1, (*mistake)[1]);
    }
    put("c.conf", "[Poll]\nInterval = 5\n");
    ck_assert_str_eq(must("hwprobed --check-config --config c.conf 2>&1"), "");
    assert_refused(run("hwprobed --root m --config none.conf"), 1, "none.conf: No such file");
}

TEST(sighup_takes_good_settings_and_keeps_the_old_over_bad_ones)
{
    machine_base();
    put("c.conf", "[Tags]\nold = avx2\n");

    struct process *daemon = daemon_start("hwprobed --root m --config c.conf");
    subscribe();
    put("c.conf", "[Tags]\nnew = avx2\nbad = cdua\n");
    kill(process_pid(daemon), SIGHUP);
    await_line(daemon, "Keeping the old settings: c.conf:3: bad:");
    ck_assert_int_eq(stray_changes(), 0);

    put("c.conf", "[Tags]\nnew = avx2\n");
    kill(process_pid(daemon), SIGHUP);
    ck_assert_str_eq(await_change(), "Generation KnownTags Profile Tags");
    ck_assert(exists("run/tags/new") && !exists("run/tags/old"));
}

TEST(the_config_can_name_an_override_and_take_it_back)
{
    machine_base();
    put("etc/phone.json", "{\"arch\": \"aarch64\", \"accelerator\": \"npu:qualcomm\"}");
    put("etc/c.conf", "[Probe]\nProfile = phone.json\n");

    struct process *daemon = daemon_start(LIVE "hwprobed --config $PWD/./etc/c.conf");
    subscribe();
    ck_assert_str_eq(property("HardwareClass"), "npu_phone");
    put("etc/c.conf", "");
    kill(process_pid(daemon), SIGHUP);
    await_change();
    ck_assert_str_eq(property("HardwareClass"), "x86_cpu");
}

TEST(ignored_devices_and_sensors_are_not_listed)
{
    machine_base();
    machine_amd_card("0000:03:00.0");
    machine_nvidia_card("0000:01:00.0", 0);
    machine_pci("0000:c5:00.1", "1022:17f0", "118000", NULL);
    put_in(machine_zone(0, 99000), "type", "Skin Temp");
    machine_zone(1, 99000);
    machine_zone(2, 40000);
    put("c.conf",
        "[Probe]\nIgnoreDevices = 0000:01:* 1022:17F0\nIgnoreSensors = Skin Temp, thermal_zone1\n");

    assert_jq(must(CTL "profile"), "[.accelerators[].id, .thermal_state]",
              "[\"pci-0000:03:00.0\",\"nominal\"]");
    put("c.conf.d/reset.conf", "[Probe]\nIgnoreDevices =\n");
    assert_jq(must(CTL "profile"), ".accelerators | length", "3");
}

TEST(a_wildcard_after_a_space_belongs_to_the_label)
{
    static const char *const values[] = { "Core *", "\"Core *\"", "x, Core *,", "'Core *' x" };

    machine_base();
    put_in(machine_zone(0, 40000), "type", "Core 1");
    machine_zone(1, 40000);
    FOREACH (value, values) {
        put("c.conf", format("[Probe]\nIgnoreSensors = %s\n", *value));
        assert_jq(must(CTL "sensors --json"), ".[].id", "thermal_zone1");
    }
}

TEST(vendor_tools_can_be_turned_off)
{
    machine_base();
    machine_nvidia_card("0000:01:00.0", 0);
    nvml_gpu(0, "0000:01:00.0");
    put("c.conf", "[Probe]\nVendorTools = No\n");
    daemon_start(LIVE WITH_NVML "hwprobed --config c.conf");
    call("Rescan");
    ck_assert_str_eq(property("HardwareClass"), "cuda_discrete");
    ck_assert_int_eq(nvml_starts(), 0);

    static const char *const turns[][2] = { { "on", "128" }, { "off", "0" } };
    FOREACH (turn, turns) {
        ck_assert_int_eq(daemon_stop(SIGTERM), 0);
        put("c.conf", format("[Probe]\nVendorTools = %s\n", (*turn)[0]));
        daemon_start(LIVE WITH_NVML "hwprobed --config c.conf");
        assert_jq(property("Profile"), ".gpu_sm_count", (*turn)[1]);
    }
}

TEST(the_shipped_file_shows_settings_that_exist)
{
    machine_base();
    ck_assert_str_eq(
        must("sed 's/^#\\([A-Za-z]\\)/\\1/' $SOURCE/daemon/hwprobe.conf >c.conf && " OWN_TAGS),
        "[\"big_gpu=cuda gpu_mem>=20G\",\"cool=thermal<hot\"]");
}
