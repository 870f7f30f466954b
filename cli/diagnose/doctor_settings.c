/* Settings of the GPUs and of the host that only slow a job down. */
#include <inttypes.h>

#include "cli/diagnose/doctor.h"
#include "cli/diagnose/machine.h"
#include "device/bars.h"
#include "device/ports.h"
#include "model/classify.h"

#define CPUFREQ_FOLDER "/sys/devices/system/cpu/cpufreq"

/* Under these, powersave is the lowest clock. Under intel_pstate and amd-pstate-epp it scales. */
#define PLAIN_CPUFREQ_DRIVERS "acpi-cpufreq intel_cpufreq cppc_cpufreq amd-pstate"

#define GRACE_NAMES "GH200 GB200 GB300"

/* Each maker of boards gives the same chip a limit of its own. */
static bool are_alike(struct root *root, json_object *gpu, json_object *other)
{
    static const char *const files[] = { "subsystem_vendor", "subsystem_device" };
    char line[16];

    FOREACH (file, files)
        if (ROOT_READ_LINE(root, PCI_FILE(gpu, *file), line) == 0 &&
            !root_line_is(root, PCI_FILE(other, *file), line))
            return false;
    return doc_is(gpu, "name", doc_string(other, "name")) &&
           doc_is(gpu, "pci_id", doc_string(other, "pci_id"));
}

static int64_t power_limit_watts(json_object *readings, json_object *gpu)
{
    return doc_int(records_match(readings, gpu), "power_limit_mw") / 1000;
}

/* A lower limit is often meant, so only one that differs from a like card's counts. */
static void check_power_limit(struct doctor *doctor, json_object *readings, json_object *gpu)
{
    int64_t own = power_limit_watts(readings, gpu), most = 0;

    DOC_FOREACH (other, profile_devices(doctor->machine))
        if (are_alike(doctor->root, gpu, other))
            most = MAX(most, power_limit_watts(readings, other));
    /* Grace moves power between its CPU and GPU by itself. */
    if (own <= 0 || own >= most - most / 50 || gpu_is_named(gpu, GRACE_NAMES))
        return;
    FIND(doctor, RESULT_WARN,
         TEXT("%s has a power limit of %" PRId64 " W, and another of the same model %" PRId64
              " W. A job on both runs at the slower one's pace.",
              TITLE(gpu), own, most),
         accelerator_is_from(gpu, "nvidia")
             ? TEXT("If its supply and cooling allow, run: sudo nvidia-smi -i %s -pl %" PRId64,
                    doc_string(gpu, "bus_id"), most)
             : TEXT("If its supply and cooling allow, raise its limit in %s.",
                    PCI_FILE(gpu, "hwmon/hwmon*/power1_*")),
         record_id(gpu));
}

static void check_power_limits(struct doctor *doctor)
{
    cleanup(record_freep) hwprobe_record *record = NULL;

    if (doc_length(profile_devices(doctor->machine)) > 1 && !doctor->is_capture &&
        hwprobe_read(doctor->cli->context, doc_record(doctor->machine), 0, &record) < 0)
        FIND(doctor, RESULT_SKIP,
             TEXT("The power limits cannot be read: %s.", hwprobe_message(doctor->cli->context)));
    DOC_FOREACH (gpu, profile_devices(doctor->machine))
        check_power_limit(doctor, doc_get(record_doc(record), "readings"), gpu);
}

/* NVIDIA's cards for desktops ship without ECC, and their drivers need not stay loaded. */
static bool is_server_card(json_object *gpu)
{
    return accelerator_has_api(gpu, "cuda") && gpu_does_peer_dma(gpu) &&
           !gpu_is_named(gpu, "RTX Quadro TITAN");
}

/* `row` is an answer of nvidia-smi: the address, the persistence mode, and ECC now and next. */
static void judge_modes(struct doctor *doctor, char *row, char idle[TEXT_SIZE])
{
    const char *address = strsep(&row, ","), *persistence = strsep(&row, ",");
    const char *ecc = strsep(&row, ",");
    char bus_id[32] = "";

    json_object *gpu = row && bus_id_parse(address, bus_id)
                           ? doc_find(profile_devices(doctor->machine), "bus_id", bus_id)
                           : NULL;
    if (!gpu || !is_server_card(gpu))
        return;
    if (streq(persistence, " Disabled") && !doc_bool(gpu, "boot_display"))
        text_format(idle, TEXT_SIZE, "%s", TITLE(gpu));
    if (streq(ecc, " Disabled") && streq(row, " Enabled"))
        FIND(doctor, RESULT_WARN, TEXT("%s has ECC off until it is reset.", TITLE(gpu)), "Reboot.",
             record_id(gpu));
    else if (streq(row, " Disabled"))
        FIND(doctor, RESULT_WARN,
             TEXT("%s %s ECC off, so faults of its memory go unseen.", TITLE(gpu),
                  streq(ecc, row) ? "has" : "will after a reboot have"),
             TEXT("Run: sudo nvidia-smi -i %s -e 1, and reboot. A card without HBM then has a "
                  "sixteenth less memory.",
                  bus_id),
             record_id(gpu));
}

/* The profile lacks these, since they change without an event and would have to be polled. */
static void check_modes(struct doctor *doctor)
{
    cleanup(answer_clear) struct answer answer = { 0 };
    char idle[TEXT_SIZE] = "";
    bool applies = false, one_sleeps = false;

    DOC_FOREACH (gpu, profile_devices(doctor->mine)) {
        applies |= is_server_card(gpu);
        one_sleeps |= accelerator_is_from(gpu, "nvidia") && doc_bool(gpu, "asleep");
    }
    if (!applies || one_sleeps || doctor->is_capture || !root_is_live(doctor->root))
        return;
    if (!outside_ask(ARGV("nvidia-smi",
                          "--query-gpu=pci.bus_id,persistence_mode,ecc.mode.current,"
                          "ecc.mode.pending",
                          "--format=csv,noheader"),
                     &answer)) {
        FIND(doctor, RESULT_SKIP,
             TEXT("ECC and persistence were not checked (nvidia-smi: %s).", answer.problem));
        return;
    }
    for (char *cursor = answer.text, *row; (row = text_next_line(&cursor));)
        judge_modes(doctor, row, idle);
    if (*idle)
        FIND(doctor, RESULT_WARN,
             TEXT("Persistence mode is off, as on %s. Unless a program holds the card, each job "
                  "waits a second or more for the driver to start it.",
                  idle),
             "Run: sudo nvidia-smi -pm 1. To make it last, enable nvidia-persistenced, without "
             "--no-persistence-mode. Idle cards then draw a little more.",
             "persistence");
}

/* How much of its memory other devices can see; 0 if that is unknown. */
static int64_t read_visible_memory(struct root *root, json_object *gpu)
{
    struct device device = { 0 };
    int64_t bytes = 0;

    if (root_read_int(root, PCI_FILE(gpu, "mem_info_vis_vram_total"), &bytes) == 0)
        return bytes;
    TEXT_COPY(device.path, PCI_FILE(gpu, "."));
    for (int bar = 0; bar < 6; bar++)
        bytes = MAX(bytes, bars_size(&(struct scan){ root }, &device, bar));
    return bytes;
}

static void check_bar(struct doctor *doctor, json_object *gpu)
{
    bool is_arc = accelerator_is_from(gpu, "intel") && accelerator_is_kind(gpu, "gpu_discrete");
    int64_t capability[2] = { 0 };

    /* Before Ampere, many of NVIDIA's cards have no larger one. */
    accelerator_capability(gpu, capability);
    if (!is_arc && (!gpu_pcie_peer(doctor->machine, gpu) ||
                    (accelerator_is_from(gpu, "nvidia") && capability[0] < 8)))
        return;

    int64_t visible = read_visible_memory(doctor->root, gpu);
    if (visible > 0 && visible <= 512 * MIB &&
        (doc_int(gpu, "mem_bytes") ?: INT64_MAX) > 2 * visible)
        FIND(doctor, RESULT_WARN,
             TEXT("%s has a BAR of only %" PRId64 " MiB, so %s.", TITLE(gpu),
                  (int64_t)(visible / MIB),
                  is_arc ? "it is slow, and its compute runtime may refuse it"
                         : "its peers cannot reach all of its memory, and copy through RAM"),
             "Turn on Above 4G Decoding and Resizable BAR in the firmware. The machine then has "
             "to boot by UEFI, without CSM.",
             record_id(gpu));
}

static void check_numa_balancing(struct doctor *doctor)
{
    if (doc_int(doctor->machine, "numa_nodes") < 2 ||
        !root_line_is(doctor->root, "/proc/sys/kernel/numa_balancing", "1"))
        return;
    DOC_FOREACH (gpu, profile_devices(doctor->machine)) {
        if (!gpu_is_named(gpu, "Instinct " GRACE_NAMES))
            continue;
        FIND(doctor, RESULT_WARN,
             TEXT("NUMA balancing is on, which the maker of %s advises against: it moves pages "
                  "that the GPU uses, and jobs run at an uneven speed.",
                  doc_string(gpu, "name")),
             "Run: sudo sysctl kernel.numa_balancing=0, and put that in /etc/sysctl.d. Programs "
             "that are not bound to a node may then use far memory.",
             "numa_balancing");
        return;
    }
}

static void check_governor(struct doctor *doctor)
{
    cleanup(strv_clear) struct strv policies =
        root_list_numbered(doctor->root, CPUFREQ_FOLDER, "policy");
    char driver[32];

    STRV_FOREACH (policy, &policies) {
        const char *folder = TEXT(CPUFREQ_FOLDER "/%s", policy);

        if (!root_line_is(doctor->root, TEXT("%s/scaling_governor", folder), "powersave") ||
            ROOT_READ_LINE(doctor->root, TEXT("%s/scaling_driver", folder), driver) < 0 ||
            !text_has_word(PLAIN_CPUFREQ_DRIVERS, driver))
            continue;
        FIND(doctor, RESULT_WARN,
             TEXT("The governor powersave holds CPUs at their lowest clock under %s, which slows "
                  "all that feeds a GPU.",
                  driver),
             "Run: sudo cpupower frequency-set -g performance. The CPUs then draw more power.",
             "governor");
        return;
    }
}

/* Such a card has a link to each socket, and shows as two that share a GUID. */
static bool has_second_link(struct doctor *doctor, json_object *nic)
{
    char guid[32];

#define GUID_FILE(card) TEXT(RDMA_FOLDER "/%s/sys_image_guid", doc_string(card, "name"))
    if (doctor->is_capture || ROOT_READ_LINE(doctor->root, GUID_FILE(nic), guid) < 0)
        return false;
    DOC_FOREACH (other, profile_nics(doctor->machine))
        if (!bus_id_same_slot(doc_string(nic, "bus_id"), doc_string(other, "bus_id")) &&
            root_line_is(doctor->root, GUID_FILE(other), guid))
            return true;
    return false;
}

static void check_nic_link(struct doctor *doctor, json_object *nic)
{
    int64_t lanes = 0, rate_mbps = 0;
    char speed[32], vendor[16] = "";

    /* Below a switch that is inside the card, the link is made up. */
    ROOT_READ_LINE(doctor->root, PCI_FILE(nic, "vendor"), vendor);
    if ((!streq(vendor, "0x8086") &&
         root_line_is(doctor->root, PCI_FILE(nic, "../vendor"), vendor)) ||
        ROOT_READ_LINE(doctor->root, PCI_FILE(nic, "current_link_speed"), speed) < 0 ||
        root_read_int(doctor->root, PCI_FILE(nic, "current_link_width"), &lanes) < 0)
        return;
    DOC_FOREACH (port, doc_get(nic, "ports"))
        if (port_is_active(port))
            rate_mbps = MAX(rate_mbps, doc_int(port, "rate_mbps"));

    double per_lane = strtod(speed, NULL), gbps = per_lane * (double)lanes;
    if (gbps > 0 && gbps * 1000 < (double)rate_mbps && !has_second_link(doctor, nic))
        FIND(doctor, RESULT_WARN,
             TEXT("%s has a port of %" PRId64 " Gb/s, but its PCIe link (%g GT/s x%" PRId64
                  ") carries under %g.",
                  TITLE(nic), rate_mbps / 1000, per_lane, lanes, gbps),
             "With the machine off, reseat the card, or move it to a faster or wider slot.",
             record_id(nic));
}

void check_settings(struct doctor *doctor)
{
    bool is_guest = machine_is_guest(doctor->root, doctor->machine);

    /* A laptop moves its limits and its governor by itself. */
    if (!machine_is_laptop(doctor->root, doctor->machine)) {
        check_power_limits(doctor);
        check_modes(doctor);
        check_governor(doctor);
    }
    check_numa_balancing(doctor);
    DOC_FOREACH (gpu, is_guest ? NULL : profile_devices(doctor->machine))
        check_bar(doctor, gpu);
    DOC_FOREACH (nic, is_guest ? NULL : profile_nics(doctor->machine))
        if (nic_is_working(nic, FABRIC_KINDS " iwarp"))
            check_nic_link(doctor, nic);
    FIND_IF_NONE(doctor, RESULT_PASS, "No setting was found that slows jobs down.");

    DOC_FOREACH (gpu, profile_devices(doctor->machine))
        if (doc_bool(gpu, "exclusive"))
            FIND(doctor, RESULT_PASS,
                 TEXT("%s takes one process at a time, by its compute mode.", TITLE(gpu)), NULL,
                 record_id(gpu));
}
