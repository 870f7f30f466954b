/* `hwprobectl doctor sleep`: each thing that keeps a laptop's GPU awake, beside its twin. */
#include "tests/cli/diagnose/diagnose.h"
#include "tests/support/nvml.h"

#define GPU "0000:01:00.0"
#define NVIDIA_FOLDER "m/proc/driver/nvidia/gpus/" GPU

static const char *ask(void)
{
    return findings("hwprobectl --root m doctor sleep");
}

static void assert_cause(const char *cause, const char *cure)
{
    const char *checks = ask();

    assert_results(checks, "warn");
    assert_contains(jq(checks, ".[0].message"), cause);
    assert_contains(jq(checks, ".[0].cure"), cure);
}

static const char *idle(const char *folder)
{
    put_in(folder, "power/runtime_status", "active");
    put_in(folder, "power/control", "auto");
    return folder;
}

static void laptop(void)
{
    machine_base();
    put("m/sys/class/dmi/id/chassis_type", "10\n");
}

static const char *nvidia_laptop(void)
{
    laptop();
    put_in(NVIDIA_FOLDER, "power", "Runtime D3 status:          Enabled (fine-grained)");
    return idle(machine_nvidia_card(GPU, 0));
}

static void hold(int pid, const char *name, const char *node)
{
    put_in(format("m/proc/%d", pid), "comm", name);
    put_link(format("m/proc/%d/fd/7", pid), node);
}

TEST(power_control_is_blamed_on_a_laptop_only)
{
    const char *card = nvidia_laptop();

    assert_results(ask(), "pass");
    put_in(card, "power/control", "on");
    assert_cause("power/control is \"on\"", "echo auto | sudo tee /sys/bus/pci/devices/" GPU);
    put("m/sys/class/dmi/id/chassis_type", "23\n");
    assert_results(ask(), "skip");
    machine_pci("0000:00:02.0", "8086:7d55", "030000", "i915");
    assert_results(ask(), "skip");
    must("mv m/sys/class/dmi dmi");
    assert_results(ask(), "warn");
    must("mv dmi m/sys/class");
    put("m/sys/class/power_supply/BAT0/type", "Battery\n");
    assert_results(ask(), "warn");
}

TEST(a_program_is_named_before_the_desktop)
{
    nvidia_laptop();
    hold(1, "systemd", "/dev/nvidia0");
    hold(20, "other-card", "/dev/nvidia1");
    hold(21, "firefox", "/dev/dri/renderD128");
    assert_results(ask(), "pass");
    hold(30, "Xorg", "/dev/nvidia0");
    assert_cause("only by Xorg (30).", "integrated GPU");
    hold(4242, "nvtop", "/dev/nvidia0");
    assert_cause("held open by nvtop (4242).", "End them");

    hold(4243, "\033[2Jx", "/dev/nvidia0");
    assert_lacks(must("hwprobectl --root m doctor sleep"), "\033");
    for (int pid = 5000; pid < 5100; pid++)
        hold(pid, "worker", "/dev/nvidia0");
    assert_cause("worker (5005), and more.", "End them");
}

TEST(a_display_counts_while_it_is_lit)
{
    const char *output = format("%s/drm/card1/card1-HDMI-A-1", nvidia_laptop());

    put_in(output, "enabled", "disabled");
    put_in(output, "dpms", "On");
    assert_results(ask(), "pass");
    put_in(output, "enabled", "enabled");
    assert_cause("the display on HDMI-A-1", "Unplug");
    put_in(output, "dpms", "Off");
    assert_results(ask(), "pass");
}

TEST(the_audio_function_has_three_causes)
{
    nvidia_laptop();
    idle(machine_pci("0000:00:1f.3", "8086:51c8", "040300", "snd_hda_intel"));

    const char *audio = idle(machine_pci("0000:01:00.1", "10de:22ba", "040300", "snd_hda_intel"));
    assert_cause("audio function 0000:01:00.1 is active", "fuser");
    put("m/sys/module/snd_hda_intel/parameters/power_save", "0\n");
    assert_cause("power_save=0", "power_save=1");
    put_in(audio, "power/control", "on");
    assert_cause("audio function", "0000:01:00.1/power/control");
    put_in(audio, "power/runtime_status", "suspended");
    assert_results(ask(), "pass");
}

TEST(nvidias_option_is_traced_to_its_file)
{
    nvidia_laptop();
    put_in(NVIDIA_FOLDER, "power", "Runtime D3 status:          Disabled by default");
    assert_cause("Disabled by default", "NVreg_DynamicPowerManagement=0x02");
    put_in(NVIDIA_FOLDER, "power", "Runtime D3 status:          Not supported");
    assert_cause("Not supported", "Turing");

    must("rm " NVIDIA_FOLDER "/power");
    put("m/proc/driver/nvidia/params", "DynamicPowerManagement: 3\n");
    assert_results(ask(), "pass");
    put("m/proc/driver/nvidia/params", "DynamicPowerManagement: 0\n");
    put("m/etc/modprobe.d/nv.conf", "options nvidia NVreg_DynamicPowerManagement=0x00\n");
    assert_cause("Disabled", "/etc/modprobe.d/nv.conf");

    hold(4242, "secret", "/dev/nvidia0");
    must("hwprobectl --root m snapshot s && rm -r m && mv s m && ! grep -r secret m");
    assert_cause("Disabled", "/etc/modprobe.d/nv.conf");
}

TEST(a_radeon_has_runpm_and_its_own_nodes)
{
    laptop();

    const char *card = idle(machine_amd_card(GPU));
    put("m/sys/module/amdgpu/parameters/runpm", "-1\n");
    assert_results(ask(), "pass");
    put("m/sys/module/amdgpu/parameters/runpm", "0\n");
    put("m/proc/cmdline", "quiet amdgpu.runpm=0\n");
    assert_cause("runpm=0", "command line");
    put("m/sys/module/amdgpu/parameters/runpm", "-1\n");
    hold(7, "blender", "/dev/dri/renderD128");
    assert_cause("blender (7)", "End them");
    must("rm -r m/proc/7");
    put_in(card, "power/runtime_status", "error");
    assert_cause("failed", "dmesg");
}

TEST(a_sleeper_that_keeps_its_power_warns)
{
    const char *card = nvidia_laptop();

    put_in(card, "power/runtime_status", "suspended");
    put_in(card, "power_state", "D3hot");
    put_in(card, "d3cold_allowed", "1");
    assert_results(ask(), "pass");
    put_in(card, "d3cold_allowed", "0");
    assert_cause("still draws power", "d3cold_allowed");
}

/* To open a FIFO with no writer hangs, so each file that would wake the card is one. */
TEST(a_sleeping_card_is_not_woken)
{
    const char *card = nvidia_laptop();

    nvml_gpu(0, GPU);
    put_in(card, "power/runtime_status", "suspended");
    hold(4242, "python3", "/dev/nvidia0");
    must("rm " NVIDIA_FOLDER "/* && mkfifo " NVIDIA_FOLDER "/information " NVIDIA_FOLDER "/power");
    must("cd %s && mkfifo config current_link_speed current_link_width max_link_speed", card);

    const char *checks =
        findings(LIVE WITH_NVML "hwprobectl doctor sleep iommu acs gpudirect limits settings");
    assert_jq(checks, ".[0] | .result + \" \" + .subject", "pass pci-" GPU);
    assert_contains(checks, "is asleep");
    ck_assert_int_eq(nvml_starts(), 0);

    /* Checks that run programs do wake it, but only afterwards. */
    assert_contains(findings(LIVE WITH_NVML "hwprobectl doctor config sleep"), "is asleep");
    ck_assert_int_gt(nvml_starts(), 0);
}
