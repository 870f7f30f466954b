/* Each cause of an unbound device: with its evidence, with a lookalike, and on a healthy twin. */
#include "tests/probe/hardware.h"

#define RUNNING "6.12.9-1"
#define MODULES "m/lib/modules/" RUNNING

static void add_module(const char *release, const char *path)
{
    put(format("m/lib/modules/%s/%s", release, path), "ELF");
    must("echo '%s:' >> m/lib/modules/%s/modules.dep", path, release);
}

/* A machine with a kernel's modules, and one card that nothing has bound. Returns its folder. */
static const char *unbound(const char *ids)
{
    fresh_machine();
    put("m/proc/sys/kernel/osrelease", RUNNING "\n");
    add_module(RUNNING, "kernel/fs/ext4/ext4.ko.zst");
    return machine_pci(SLOT, ids, "030000", NULL);
}

static void add_libraries(const char *version)
{
    put(format("m/usr/lib64/libcuda.so.%s", version), "");
    put_link("m/usr/lib64/libcuda.so.1", format("libcuda.so.%s", version));
}

/* A snapshot has to lead to the same words, so it must hold all that the diagnosis read. */
static void assert_cause(const char *expected, const char *cure)
{
    const char *profile = probed();

    assert_devices(profile, ".reason_code, .cause", expected);
    assert_contains(reason_in(profile), cure);
    must("rm -rf copy && hwprobectl --root m snapshot copy");
    ck_assert_str_eq(reason_in(must("hwprobectl --root copy profile")), reason_in(profile));
}

TEST(a_bar_with_no_address_is_blamed_and_one_that_the_card_lacks_is_not)
{
    const char *placed = "0x00000000f6000000 0x00000000f6ffffff 0x0000000000040200\n";
    const char *zero = "0x0000000000000000 0x0000000000000000 0x0000000000000000\n";
    unsigned char header[64] = { 0x02, 0x10, [0x13] = 0xf6 };
    const char *card = unbound("1002:740f");

    put(format("%s/resource", card), format("%s%s%s%s%s%s", placed, zero, zero, zero, zero, zero));
    put_bytes(format("%s/config", card), header, sizeof header);
    assert_cause("no_driver|module_not_installed", "modprobe amdgpu");

    header[0x18] = 0x0c; /* 64 bits wide, and at 0 */
    put_bytes(format("%s/config", card), header, sizeof header);
    assert_cause("no_driver|bar_unassigned", "BAR 2");
    put_folder("m/sys/module/amdgpu");
    assert_cause("probe_failed|bar_unassigned", "Above 4G");
}

TEST(nomodeset_stops_only_the_drivers_that_need_a_mode)
{
    unbound("1002:744c");
    put("m/proc/cmdline", "root=UUID=1 nomodeset quiet\n");
    assert_cause("no_driver|nomodeset", "nomodeset on the kernel command line");
    put("m/proc/cmdline", "amdgpu.modeset=0\n");
    assert_cause("no_driver|nomodeset", "amdgpu.modeset=0");
    put("m/proc/cmdline", "nouveau.modeset=0 -- nomodeset\n");
    put("m/etc/modprobe.d/a.conf", "options amdgpu modeset=1\n");
    assert_devices(probed(), ".cause", "module_not_installed");
    put("m/etc/modprobe.d/a.conf", "options amdgpu dc=1 modeset=0\n");
    assert_cause("no_driver|nomodeset", "/etc/modprobe.d/a.conf");

    unbound("10de:2684");
    put("m/proc/cmdline", "nomodeset\n");
    assert_cause("no_driver|module_not_installed", "modprobe nvidia");
}

TEST(a_blacklist_is_found_in_every_spelling)
{
    static const char *const lines[] = {
        "blacklist intel_vpu",   "\tblacklist   intel-vpu  # why",
        "blacklist intel_vpu\r", "install intel_vpu /bin/false",
        "alias intel_vpu off",
    };
    static const char *const folders[] = { "etc", "run", "usr/local/lib", "usr/lib", "lib" };
    static const char *const parameters[] = { "modprobe.blacklist=a,intel_vpu",
                                              "module_blacklist=intel-vpu,b",
                                              "rd.driver.blacklist=intel_vpu",
                                              "\"module-blacklist=intel_vpu\"" };

    for (size_t i = 0; i < ELEMENTS(lines); i++) {
        unbound("8086:643e");
        put(format("m/%s/modprobe.d/x.conf", folders[i]), format("# none\n%s\n", lines[i]));
        assert_devices(probed(), ".cause", "blacklisted");
        assert_contains(reason_in(probed()), format("/%s/modprobe.d/x.conf", folders[i]));
    }
    assert_cause("no_driver|blacklisted", "update-initramfs");
    FOREACH (parameter, parameters) {
        unbound("8086:643e");
        put("m/proc/cmdline", format("ro %s quiet\n", *parameter));
        assert_cause("no_driver|blacklisted", *parameter);
    }
}

TEST(what_only_looks_like_a_blacklist_is_none)
{
    unbound("10de:2684");
    add_module(RUNNING, "updates/dkms/nvidia.ko");
    put("m/proc/cmdline", "modprobe.blacklist=nouveau,nvidiafb\n");
    put("m/etc/modprobe.d/a.conf", "blacklist nvidiafb\n#blacklist nvidia\nblacklist nvidia-drm\n"
                                   "install nvidia modprobe -i nvidia-current\n");
    put("m/etc/modprobe.d/b.conf.bak", "blacklist nvidia\n");
    put("m/etc/modprobe.d/hidden.conf", "");
    put("m/usr/lib/modprobe.d/hidden.conf", "blacklist nvidia\n");
    assert_cause("no_driver|module_not_loaded", "sudo modprobe nvidia");
}

TEST(a_module_that_only_another_kernel_has_needs_building)
{
    static const char *const places[] = { "updates/dkms/nvidia.ko", "extra/nvidia/nvidia.ko.xz",
                                          "updates/dkms/nvidia-current.ko.zst" };

    FOREACH (place, places) {
        unbound("10de:2684");
        add_module("6.12.8-1", *place);
        assert_cause("no_driver|module_not_built", "only for 6.12.8-1");
        add_module(RUNNING, *place);
        assert_cause("no_driver|module_not_loaded", "sudo modprobe nvidia");
    }

    unbound("1e60:2864");
    put("m/var/lib/dkms/any-name/4.20/6.12.8-1/x86_64/module/hailo_pci.ko.xz", "");
    assert_cause("no_driver|module_not_built", "dkms autoinstall");

    unbound("1002:744c");
    add_module("6.12.8-1", "kernel/drivers/gpu/drm/amd/amdgpu/amdgpu.ko");
    assert_cause("no_driver|module_not_built", "linux-modules-extra-" RUNNING);
    must("rm -r " MODULES);
    assert_cause("no_driver|module_not_built", "sudo reboot");
}

TEST(secure_boot_is_blamed_only_for_a_module_that_it_may_refuse)
{
    unbound("1e52:401e");
    add_module(RUNNING, "updates/dkms/tenstorrent.ko");
    put("m/sys/kernel/security/lockdown", "[none] integrity confidentiality\n");
    assert_cause("no_driver|module_not_loaded", "modprobe tenstorrent");
    put("m/sys/kernel/security/lockdown", "none [integrity] confidentiality\n");
    assert_cause("no_driver|secure_boot", "mokutil --import");
    put(MODULES "/updates/dkms/tenstorrent.ko", "ELF~Module signature appended~\n");
    assert_cause("no_driver|module_not_loaded", "modprobe tenstorrent");
    put("m/var/lib/dkms/mok.pub", "");
    assert_cause("no_driver|secure_boot", "Secure Boot");

    unbound("1002:744c");
    add_module(RUNNING, "kernel/drivers/gpu/drm/amd/amdgpu/amdgpu.ko.zst");
    put("m/sys/kernel/security/lockdown", "none [integrity] confidentiality\n");
    assert_cause("no_driver|module_not_loaded", "modprobe amdgpu");
}

TEST(missing_firmware_is_named_for_each_family_that_loads_some)
{
    static const struct {
        const char *ids, *module, *file;
    } families[] = {
        { "1002:744c", "amdgpu", "amdgpu/gc.bin" },
        { "1002:68f9", "radeon", "radeon/CEDAR_me.bin" },
        { "8086:e20b", "xe", "xe/bmg_guc_70.bin" },
        { "1022:17f0", "amdxdna", "amdnpu/npu.sbin" },
        { "1e60:2864", "hailo_pci", "hailo/hailo8_fw.bin.zst" },
        { "1da3:1020", "habanalabs", "habanalabs/gaudi2/a.itb" },
    };

    FOREACH (family, families) {
        unbound(family->ids);
        put_folder(format("m/sys/module/%s", family->module));
        put("m/lib/firmware/regulatory.db", "");
        assert_cause("firmware_missing|firmware_absent",
                     format("/lib/firmware/%.2s", family->file));
        put(format("m/lib/firmware/updates/%s", family->file), "");
        assert_cause("probe_failed|-", "sudo dmesg");
    }

    fresh_machine();
    platform_device("fb000000.gpu", "arm,mali-valhall-csf", NULL);
    put_folder("m/sys/module/panthor");
    put("m/lib/firmware/regulatory.db", "");
    assert_cause("firmware_missing|firmware_absent", "arm/mali");
}

TEST(the_cure_names_the_module_for_that_generation)
{
    static const char *const cures[][2] = {
        { "1002:5b60", "modprobe radeon" }, { "1002:6779", "modprobe radeon" },
        { "1002:6798", "modprobe radeon" }, { "1002:67df", "modprobe amdgpu" },
        { "1002:7550", "modprobe amdgpu" }, { "8086:56a0", "modprobe i915" },
        { "8086:7d55", "modprobe i915" },   { "8086:64a0", "modprobe xe" },
        { "8086:e20b", "modprobe xe" },     { "10de:0a65", "branch 340" },
        { "10de:1244", "branch 390" },      { "10de:128b", "branch 470" },
        { "10de:1b80", "branch 580" },      { "10de:2b85", "open kernel module" },
    };

    FOREACH (cure, cures) {
        unbound((*cure)[0]);
        assert_contains(reason_in(probed()), (*cure)[1]);
    }
    unbound("10de:2684");
    assert_lacks(reason_in(probed()), "branch");
}

TEST(a_loaded_sibling_is_the_wrong_driver)
{
    unbound("8086:e20b");
    put_folder("m/sys/module/i915");
    assert_cause("no_driver|wrong_driver", "modprobe xe");

    unbound("1002:744c");
    put_folder("m/sys/module/radeon");
    assert_cause("no_driver|wrong_driver", "modprobe amdgpu");

    /* Either drives this one, so one being kept out is no fault. */
    unbound("1002:6798");
    put("m/etc/modprobe.d/a.conf", "blacklist radeon\n");
    add_module(RUNNING, "kernel/drivers/gpu/drm/amd/amdgpu/amdgpu.ko");
    assert_cause("no_driver|module_not_loaded", "modprobe amdgpu");
}

TEST(nvidias_branch_and_flavour_have_to_suit_the_card)
{
    static const struct {
        const char *ids, *version, *file, *cause, *cure;
    } installs[] = {
        { "10de:102d", "550.144.03", "nvidia", "driver_too_new", "is 470" },
        { "10de:102d", "470.256.02", "nvidia", "module_not_loaded", "modprobe nvidia" },
        { "10de:1db4", "590.48.01", "nvidia", "driver_too_new", "is 580" },
        { "10de:1db4", "580.95.05", "nvidia", "module_not_loaded", "modprobe nvidia" },
        { "10de:1db4", "580.95.05", "nvidia-current-open", "wrong_flavour", "proprietary" },
        { "10de:1eb8", "580.95.05", "nvidia-current-open", "module_not_loaded", "modprobe nvidia" },
        { "10de:2b85", "550.144.03", "nvidia", "driver_too_old", "570 or later" },
    };

    FOREACH (install, installs) {
        unbound(install->ids);
        add_libraries(install->version);
        add_module(RUNNING, format("updates/dkms/%s.ko", install->file));
        assert_cause(format("no_driver|%s", install->cause), install->cure);
    }
}

TEST(an_option_that_declines_this_card_is_named)
{
    unbound("8086:56a0");
    put_folder("m/sys/module/i915");
    put("m/proc/cmdline", "i915.force_probe=!56a1\n");
    assert_cause("probe_failed|-", "sudo dmesg");
    put("m/proc/cmdline", "i915.force_probe=46a6,!56a0 xe.force_probe=56a0\n");
    assert_cause("probe_failed|excluded", "i915.force_probe=46a6,!56a0");
    put("m/proc/cmdline", "nomodeset=1\n");
    assert_cause("probe_failed|nomodeset", "nomodeset=1");
}

TEST(a_blacklist_may_use_the_name_of_the_modules_file)
{
    unbound("10de:2684");
    add_module(RUNNING, "updates/dkms/nvidia-current.ko");
    put("m/etc/modprobe.d/a.conf", "blacklist nvidia-tesla\n");
    assert_cause("no_driver|module_not_loaded", "modprobe nvidia");
    put("m/etc/modprobe.d/a.conf", "blacklist nvidia-current\n");
    assert_cause("no_driver|blacklisted", "a.conf");
}

TEST(the_cure_for_a_missing_build_follows_from_who_built_the_last)
{
    unbound("10de:2684");
    add_module("6.12.8-1", "kernel/nvidia-550/nvidia.ko");
    assert_cause("no_driver|module_not_built", "linux-modules-nvidia-550-" RUNNING);

    unbound("10de:2684");
    add_module("6.12.8-1", "kernel/drivers/video/nvidia.ko");
    assert_cause("no_driver|module_not_built", "installer");

    unbound("10de:2684");
    put("m/usr/src/akmods/nvidia-kmod.latest", "");
    assert_cause("no_driver|module_not_built", "akmods --force");

    unbound("1ac1:089a");
    put("m/var/lib/dkms/gasket/1.0/source/dkms.conf", "BUILT_MODULE_NAME[0]=\"gasket\"\n");
    assert_cause("no_driver|module_not_installed", "modprobe apex");
    put("m/var/lib/dkms/gasket/1.0/source/dkms.conf", "BUILT_MODULE_NAME[1]=\"apex\"\n");
    assert_cause("no_driver|module_not_built", "dkms autoinstall");
}

TEST(secure_boot_refuses_an_installers_module_and_not_a_distributions)
{
    static const char *const places[][2] = { { "kernel/drivers/video/nvidia.ko", "secure_boot" },
                                             { "kernel/nvidia-550/nvidia.ko.zst",
                                               "module_not_loaded" } };

    FOREACH (place, places) {
        unbound("10de:2684");
        put("m/sys/module/module/parameters/sig_enforce", "Y\n");
        add_module(RUNNING, (*place)[0]);
        assert_devices(probed(), ".cause", (*place)[1]);
    }
}

TEST(the_open_flavour_is_known_by_its_package_while_that_is_installed)
{
    unbound("10de:1b80");
    add_module(RUNNING, "updates/dkms/nvidia.ko");
    put("m/var/lib/dpkg/info/nvidia-dkms-550-open.list", "");
    put("m/var/lib/dpkg/info/nvidia-dkms-550-open.postrm", "");
    assert_cause("no_driver|module_not_loaded", "modprobe nvidia");
    put("m/var/lib/dpkg/info/nvidia-dkms-550-open.md5sums", "");
    assert_cause("no_driver|wrong_flavour", "proprietary");
}

TEST(nouveau_taking_over_does_not_hide_why_nvidia_did_not_load)
{
    unbound("10de:2684");
    render_node(machine_pci(SLOT, "10de:2684", "030000", "nouveau"), 128);
    add_module("6.12.8-1", "updates/dkms/nvidia.ko");
    assert_cause("no_driver|wrong_driver", "Install NVIDIA's driver");
    add_libraries("570.144");
    assert_cause("no_driver|module_not_built", "only for 6.12.8-1");
    assert_devices(probed(), ".usable, .apis", "true|drm");
}

TEST(a_bound_card_that_did_not_start_is_checked_for_its_firmware)
{
    machine_base();
    machine_nvidia_card(SLOT, 0);
    put("m/proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX Open Kernel Module  570.144\n");
    put("m/lib/firmware/nvidia/565.77/gsp_ga10x.bin", "");
    assert_devices(probed(), ".usable, .cause", "true|-");
    put("m/run/hwprobe/answers.json", "{\"nvml\": [{\"bus_id\": \"" SLOT "\", \"status\": 6}]}");
    assert_devices(probed(), ".reason_code, .cause", "not_responding|firmware_absent");
    put("m/lib/firmware/nvidia/570.144/gsp_ga10x.bin", "");
    assert_devices(probed(), ".reason_code, .cause", "not_responding|adapter_failed");
}

TEST(a_working_card_is_not_diagnosed_and_pays_nothing)
{
    machine_base();
    machine_amd_card(SLOT);
    put("m/proc/cmdline", "nomodeset modprobe.blacklist=amdgpu\n");
    put("m/etc/modprobe.d/a.conf", "blacklist amdgpu\n");
    put("m/lib/firmware/regulatory.db", "");
    add_module("6.12.8-1", "updates/dkms/amdgpu.ko");
    assert_devices(probed(), ".usable, .reason_code, .cause", "true|-|-");

    /* A snapshot holds what was read. */
    must("hwprobectl --root m snapshot copy");
    ck_assert_str_eq(
        must("find copy -path '*modprobe.d*' -o -path '*lib/modules*' -o -path '*lib/firmware*'"),
        "");
}
