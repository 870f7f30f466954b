/* `export cdi` with the real podman, and what `doctor` says of specs. */
#include "tests/cli/diagnose/diagnose.h"
#include "tests/cli/run/cards.h"
#include "tests/support/bus.h"

#define DEVICES ".devices[] | [.name, .containerEdits.deviceNodes[].path] | join(\" \")"

static void put_npu(void)
{
    machine_class_device(machine_pci("0000:00:0b.0", "8086:643e", "120000", "intel_vpu"), "accel",
                         "accel0", "accel/accel0");
}

static void put_mixed_machine(void)
{
    machine_base();
    machine_amd_card("0000:03:00.0");
    machine_class_device(machine_pci("0000:05:00.0", "8086:e20b", "030000", "xe"), "drm",
                         "renderD129", "dri/renderD129");
    machine_nvidia_card("0000:06:00.0", 0);
    machine_pci("0000:07:00.0", "1002:744c", "030000", NULL);
    put_npu();
}

static void put_awkward_profile(void)
{
    const char *ids[] = { "all", "7", "a@b", "a,b", "-", "显卡 \\\"" };
    const char *devices = "{\"id\": \"bare\", \"kind\": \"npu\", \"usable\": true}";

    FOREACH (id, ids)
        devices = format("%s, {\"id\": \"%s\", \"kind\": \"npu\", \"usable\": true, "
                         "\"nodes\": [\"/dev/null\"]}",
                         devices, *id);
    put("p.json", format("{\"accelerators\": [%s]}", devices));
}

TEST(each_kind_has_a_file_with_its_usable_devices_but_nvidias)
{
    put_mixed_machine();
    must("mkdir cdi && hwprobectl --root m export cdi --output cdi");
    ck_assert_str_eq(must("LC_ALL=C ls -A cdi"), "hwprobe-npu.json\nhwprobe.json");
    assert_jq(must("cat cdi/hwprobe.json"), DEVICES,
              "pci-0000:03:00.0 /dev/dri/renderD128 /dev/kfd\n"
              "pci-0000:05:00.0 /dev/dri/renderD129\n"
              "all /dev/dri/renderD128 /dev/kfd /dev/dri/renderD129");
    assert_jq(must("cat cdi/hwprobe-npu.json"), "[.cdiVersion, .kind]",
              "[\"0.3.0\",\"hwprobe.org/npu\"]");
    ck_assert_str_eq(must("hwprobectl --root m export cdi"),
                     must("cat cdi/hwprobe.json cdi/hwprobe-npu.json"));
}

TEST(a_node_that_cards_share_is_listed_once)
{
    const char *spec = must("hwprobectl --root $SOURCE/snapshots/kunlun-server export cdi");

    assert_jq(spec, ".kind", "hwprobe.org/ai_card");
    assert_jq(spec, "[.devices[-1].containerEdits.deviceNodes[].path | select(test(\"ctrl\"))]",
              "[\"/dev/xpuctrl\"]");
}

TEST(what_needs_the_hosts_libraries_is_left_out)
{
    ck_assert_str_eq(must("for s in jetson-orin gb10 h200-vm bare-wsl; do "
                          "hwprobectl --root $SOURCE/snapshots/$s export cdi || exit; done"),
                     "");
}

TEST(any_id_makes_a_valid_name_of_its_own)
{
    put_awkward_profile();
    assert_jq(must("hwprobectl --profile p.json export cdi"),
              "[.devices[].name] | sort | join(\" \")", "a_b a_b_2 all all_2 id id-7 id_2");
}

TEST(a_file_that_no_runtime_would_read_is_refused)
{
    machine_base();
    assert_refused(run("hwprobectl --root m export cdi --output cdi"), 1, "cdi is no folder");
    must("mkfifo pipe.json");
    assert_refused(run("hwprobectl --root m export cdi --output pipe.json"), 1, "not a regular");
    must("[ -p pipe.json ]");
}

TEST(files_come_and_go_with_their_devices)
{
    machine_base();
    put_npu();
    put("cdi/own.json", "left from before");
    put("cdi/other.json", "");
    daemon_start("hwprobed --root m");
    start("hwprobectl export cdi --follow --output cdi/own.json");
    must("until [ -e cdi/own-npu.json ]; do sleep 0.05; done; [ ! -e cdi/own.json ]");

    machine_amd_card("0000:03:00.0");
    call("Rescan");
    must("until grep -qs renderD128 cdi/own.json; do sleep 0.05; done");
    machine_unplug("0000:00:0b.0");
    call("Rescan");
    must("while [ -e cdi/own-npu.json ]; do sleep 0.05; done");
    ck_assert_str_eq(must("ls -A cdi"), "other.json\nown.json");
}

/* Runs ./inside.sh where /run is ./run, there is no network, and no process outlives it. */
static struct result inside(const char *script)
{
    skip_unless_root();
    if (run("unshare -mnpf --mount-proc true").status != 0)
        skip("it needs namespaces of its own");
    put_folder("run/cdi");
    put("inside.sh", format("set -e\nmount -n --bind run /run\n%s\n", script));
    return run("unshare -mnpf --mount-proc sh inside.sh");
}

/* The nodes that podman hands its runtime for `device`, among stand-ins with /dev/null's numbers.
 */
static struct result podman_nodes(const char *device)
{
    put_program("crun", "#!/bin/sh\n[ \"$1\" = --version ] && echo crun version 1.8\n");
    must("rm -rf store run/containers run/libpod && mkdir -p rootfs");
    return inside(format(
        "mount -n -t tmpfs none /dev\n"
        "mount -n -t tmpfs none /var/lib\n"
        "mkdir /dev/dri /dev/accel /dev/shm\n"
        "for n in null kfd dri/renderD128 dri/renderD129 dri/renderD130 dri/renderD131 "
        "accel/accel0; do mknod /dev/$n c 1 3; "
        "done\n"
        "p=\"podman --root $PWD/store --runroot /run/containers --storage-driver vfs "
        "--runtime $PWD/crun --cgroup-manager cgroupfs --events-backend none\"\n"
        "id=$($p create --network none --cgroups disabled --device %s --rootfs rootfs /bin/true)\n"
        "$p init $id >&2 || true\n"
        "jq -r '[.linux.devices[].path] | join(\" \")' "
        "store/vfs-containers/$id/userdata/config.json",
        device));
}

TEST(podman_gives_a_container_the_nodes_of_a_name)
{
    skip_unless_asked("all");
    put_mixed_machine();
    must("mkdir -p run/cdi && hwprobectl --root m export cdi --output run/cdi");

    struct result result = podman_nodes("hwprobe.org/gpu=pci-0000:03:00.0");
    ck_assert_msg(streq(result.out, "/dev/dri/renderD128 /dev/kfd"), "%s %s", result.out,
                  result.err);
    ck_assert_str_eq(podman_nodes("hwprobe.org/npu=all").out, "/dev/accel/accel0");
    assert_contains(podman_nodes("hwprobe.org/gpu=pci-0000:06:00.0").err, "unresolvable");
}

TEST(podman_gives_a_partitioned_card_whole_or_one_partition)
{
    skip_unless_asked("all");
    machine_base();
    partitioned_instinct();
    must("mkdir -p run/cdi && hwprobectl --root m export cdi --output run/cdi");
    ck_assert_str_eq(podman_nodes("hwprobe.org/gpu=" CARD(1) "_2").out,
                     "/dev/dri/renderD130 /dev/kfd");
    ck_assert_str_eq(
        podman_nodes("hwprobe.org/gpu=" CARD(1)).out,
        "/dev/dri/renderD128 /dev/kfd /dev/dri/renderD129 /dev/dri/renderD130 /dev/dri/renderD131");
}

TEST(podman_takes_the_other_kind_and_awkward_ids)
{
    skip_unless_asked("all");
    put_awkward_profile();
    must("sed -i 's/npu/ai_card/g; s,/dev/null,/dev/kfd,g' p.json && mkdir -p run/cdi");
    must("hwprobectl --profile p.json export cdi --output run/cdi/hwprobe.yaml");
    ck_assert_str_eq(podman_nodes("hwprobe.org/ai_card=id-7").out, "/dev/kfd");
}

/* With ./etc and ./run for the machine's own. */
static const char *doctor(void)
{
    put_folder("etc");

    struct result result = inside("mount -n --bind etc /etc\n" LIVE "hwprobectl doctor cdi --json");
    ck_assert_msg(result.status == 0, "%s", result.err);
    return jq(result.out, ".checks");
}

/* Laid out as nvidia-ctk lays it out. */
static void put_nvidia_spec(const char *path, const char *version)
{
    put(format("lib/libcuda.so.%s", version), "");
    put(path, format("---\ncdiVersion: 0.5.0\nkind: nvidia.com/gpu\ndevices:\n"
                     "- name: \"0\"\n  containerEdits:\n    deviceNodes:\n"
                     "    - path: /dev/nvidia200\n"
                     "containerEdits:\n  mounts:\n  - containerPath: /only/in/the/container\n"
                     "    hostPath: %s/lib/libcuda.so.%s\n",
                     must("pwd"), version));
}

TEST(doctor_says_when_nvidias_spec_is_stale)
{
    machine_base();
    machine_nvidia_card("0000:01:00.0", 200);
    assert_results(doctor(), "skip");
    put_nvidia_spec("etc/cdi/nvidia.yaml", "550.90.07");
    assert_results(doctor(), "pass");

    put_nvidia_spec("etc/cdi/nvidia.yaml", "535.183.01");
    assert_contains(doctor(), "is stale: it is for driver 535.183.01, and 550.90.07 is running");
    assert_contains(doctor(), "nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml");
    put_nvidia_spec("run/cdi/nvidia.yaml", "550.90.07");
    assert_results(doctor(), "pass");

    machine_nvidia_card("0000:02:00.0", 201);
    assert_contains(doctor(), "it lacks NVIDIA GeForce RTX 4090 (/dev/nvidia201)");
    must("rm lib/libcuda.so.550.90.07");
    assert_contains(doctor(), "libcuda.so.550.90.07, which is gone");
}

TEST(doctor_reads_nvidias_spec_as_json_too)
{
    machine_base();
    machine_nvidia_card("0000:01:00.0", 200);
    put("etc/cdi/nvidia.json",
        "{\"kind\":\"nvidia.com/gpu\",\"devices\":[{\"name\":\"0\","
        "\"containerEdits\":{\"deviceNodes\":[{\"path\":\"/dev/nvidia200\"}]}}]}");
    assert_results(doctor(), "pass");
    must("rm m/dev/nvidia200");
    assert_contains(doctor(), "it names /dev/nvidia200, which is gone");
}

TEST(doctor_says_when_our_own_spec_is_stale)
{
    machine_base();
    put_npu();
    must("mkdir -p etc/cdi && hwprobectl --root m export cdi --output etc/cdi");
    assert_results(doctor(), "pass");
    machine_unplug("0000:00:0b.0");
    assert_contains(doctor(), "/etc/cdi/hwprobe-npu.json is stale");
}
