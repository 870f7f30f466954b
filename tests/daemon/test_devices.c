/* The object and the file of each device, and the tags that follow the power supply. */
#include "tests/daemon/steady.h"
#include "tests/support/spy.h"
#include "tests/support/uevent.h"

#define RADEON "0000:03:00.0"
#define PATH_OF(slot) "/org/hwprobe/Probe1/devices/pci_2d0000_3a" slot "_3a00_2e0"
#define UUID "GPU-11111111-2222-3333-4444-555555555555"

static const char *device_property(const char *path, const char *name)
{
    return jq(must("busctl --json=short get-property org.hwprobe.Probe1 %s org.hwprobe.Device1 %s",
                   path, name),
              ".data");
}

static void mixed_machine(void)
{
    one_card();
    put("nvml/0/uuid", UUID);
    put_in(machine_amd_card(RADEON), "boot_vga", "1");
    machine_pci("0000:05:00.0", "1e60:2864", "0b4000", NULL);
}

TEST(any_user_can_list_the_devices_with_their_properties)
{
    skip_unless_root();
    mixed_machine();
    serve("");
    assert_jq(must(AS_NOBODY "busctl --json=short call org.hwprobe.Probe1 /org/hwprobe/Probe1 "
                             "org.freedesktop.DBus.ObjectManager GetManagedObjects"),
              "[.data[0][][\"org.hwprobe.Device1\"] | [.Vendor, .Usable, .Default, .Reason, "
              ".Facts.data.pci_id] | map(.data)] | sort",
              "[[\"amd\",true,true,\"\",\"1002:744c\"],[\"hailo\",false,false,\"no_driver\",\"1e60:"
              "2864\"],[\"nvidia\",true,false,\"\",\"10de:2684\"]]");
}

TEST(a_devices_variables_name_it_alone_on_the_bus_and_in_its_file)
{
    mixed_machine();
    serve("");
    assert_contains(device_property(PATH_OF("01"), "Environment"),
                    "\"CUDA_VISIBLE_DEVICES=" UUID "\"");
    assert_contains(device_property(PATH_OF("01"), "Environment"), "__NV_PRIME_RENDER_OFFLOAD=1");
    assert_contains(device_property(PATH_OF("03"), "Environment"),
                    "\"DRI_PRIME=pci-0000_03_00_0\"");
    ck_assert_str_eq(device_property(PATH_OF("05"), "Environment"), "[]");

    ck_assert_str_eq(must("ls run/devices | xargs"), "pci-" CARD " pci-" RADEON);
    ck_assert_str_eq(must(". run/devices/pci-" RADEON
                          "; echo $HWPROBE_DEVICES $ROCR_VISIBLE_DEVICES $HIP_VISIBLE_DEVICES"),
                     "pci-" RADEON " 0 0");
    machine_unplug(RADEON);
    call("Rescan");
    ck_assert_str_eq(must("ls run/devices"), "pci-" CARD);
}

#define SHOWN(id)                                                                                  \
    must(". run/devices/" id "; echo \"${CUDA_VISIBLE_DEVICES-all}|${HIP_VISIBLE_DEVICES-all}\"")

TEST(a_devices_file_hides_the_other_vendors_cards)
{
    mixed_machine();
    serve("");
    ck_assert_str_eq(SHOWN("pci-" RADEON), "|0");
    ck_assert_str_eq(SHOWN("pci-" CARD), UUID "|" UUID);
    machine_unplug(RADEON);
    call("Rescan");
    ck_assert_str_eq(SHOWN("pci-" CARD), UUID "|all");
}

TEST(a_radeon_that_has_no_index_is_not_hidden_from_hip_with_cudas_variable)
{
    put("p.json",
        "{\"accelerators\": ["
        "{\"id\": \"r\", \"usable\": true, \"vendor\": \"amd\", \"apis\": [\"rocm\"]},"
        "{\"id\": \"n\", \"usable\": true, \"vendor\": \"nvidia\", \"apis\": [\"cuda\"]}]}");
    daemon_start("hwprobed --profile p.json");
    ck_assert_str_eq(SHOWN("r"), "all|all");
}

TEST(find_gives_the_objects_that_match)
{
    mixed_machine();
    serve("");
    ck_assert_str_eq(call("Find s 'gpu mem>=20G'"),
                     "[\"" PATH_OF("01") "\",\"" PATH_OF("03") "\"]");
    ck_assert_str_eq(call("Find s '!usable'"), "[\"" PATH_OF("05") "\"]");
    ck_assert_str_eq(call("Find s npu"), "[]");
    assert_contains(run("busctl call " OBJECT " Find s cdua").err, "did you mean \"cuda\"");
    ck_assert_int_ne(
        run("busctl get-property org.hwprobe.Probe1 " PATH_OF("09") " org.hwprobe.Device1 Id")
            .status,
        0);
}

TEST(an_id_from_a_loaded_profile_stays_inside_the_folder)
{
    put("p.json", "{\"accelerators\": [{\"id\": \"../tags/x\", \"usable\": true}, {\"id\": \"a "
                  "b\", \"usable\": true}]}");
    daemon_start("hwprobed --profile p.json");
    ck_assert_str_eq(must("ls run/devices"), "a b");
    ck_assert(!has_tag("x"));
    assert_jq(call("Find s usable"), "length", "2");
}

TEST(the_python_example_sees_a_device_come_change_and_go)
{
    skip_unless_asked("all");
    one_card();
    serve(OFTEN);

    struct process *example = start("/usr/bin/python3 $SOURCE/docs/fleet/devices.py");
    ck_assert_str_eq(next_line(example), "present: NVIDIA GeForce RTX 4090, usable");
    daemon_pause();
    machine_amd_card(RADEON);
    daemon_resume();
    ck_assert_str_eq(next_line(example), "added: Radeon RX 7900 XTX, usable");
    put("nvml/0/status", "15");
    ck_assert_str_eq(next_line(example), "changed: NVIDIA GeForce RTX 4090, not usable");
    /* With any name, since a scan under way may see its files half deleted. */
    machine_unplug(RADEON);
    await_line(example, "removed: ");
}

static const char *supply(const char *name, const char *type)
{
    const char *folder = format("m/sys/class/power_supply/%s", name);

    put_in(folder, "type", type);
    return folder;
}

static void assert_supply(const char *tag)
{
    assert_jq(must("hwprobectl --root m profile"), "[.tags[] | select(startswith(\"on_\"))][]",
              tag);
}

TEST(a_machine_is_on_battery_only_while_its_own_is_being_drained)
{
    machine_base();
    assert_supply("on_ac");

    const char *mouse = supply("hidpp_battery_0", "Battery");
    put_in(mouse, "scope", "Device");
    put_in(mouse, "status", "Discharging");
    assert_supply("on_ac");

    put_in(supply("BAT0", "Battery"), "status", "Not charging");
    assert_supply("on_ac");
    put_in(supply("BAT1", "Battery"), "status", "Discharging");
    put_in(supply("AC", "Mains"), "online", "0");
    assert_supply("on_battery");

    const char *port = supply("ucsi-source-psy-1", "USB");
    put_in(port, "online", "2");
    put_in(port, "device/typec/port0/power_role", "[source] sink");
    assert_supply("on_battery");
    put_in(port, "device/typec/port0/power_role", "source [sink]");
    assert_supply("on_ac");
}

TEST(pulling_the_plug_is_seen_by_its_uevent_and_touches_no_gpu)
{
    skip_unless_uevents();
    machine_base();
    spy_on(format("%s/mem_info_vram_total", machine_amd_card(RADEON)));
    put_in(supply("BAT0", "Battery"), "status", "Discharging");
    put_in(supply("AC", "Mains"), "online", "1");
    put("c.conf", "[Poll]\nCheckInterval = 24h\n[Tags]\nmay_work = gpu on_ac\n");
    daemon_start("hwprobed --root m --config c.conf");
    subscribe();
    ck_assert(has_tag("may_work"));

    spy_opens();
    put_in(supply("AC", "Mains"), "online", "0");
    uevent_send("change", "power_supply");
    await_tag("may_work", false);
    ck_assert_int_eq(spy_opens(), 0);
}
