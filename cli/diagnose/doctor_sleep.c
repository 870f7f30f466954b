/* Why a laptop's discrete GPU is awake. It reads only files that neither wake it nor keep it so. */
#include "cli/diagnose/doctor.h"
#include "cli/diagnose/machine.h"
#include "device/pm.h"
#include "host/module_options.h"
#include "model/reasons.h"

/* These open every GPU and leave it idle, so they are named only if nothing else explains it. */
#define USUAL_HOLDERS                                                                              \
    "Xorg X Xwayland gnome-shell kwin_wayland kwin_x11 sway Hyprland cosmic-comp niri "            \
    "nvidia-persiste nvidia-powerd"
#define HARMLESS_HOLDERS "systemd systemd-logind elogind seatd hwprobe-worker"

enum { MOST_NAMED = 8 };

struct holders {
    char names[TEXT_SIZE / 2]; /* "python3 (4242), nvtop (4300)" */
    size_t count;
};

struct awake_gpu {
    struct doctor *doctor;
    struct root *root;
    json_object *device;
    const char *bus_id, *driver;
    struct strv nodes;
    struct holders programs, desktop;
    bool some_are_hidden, is_explained;
};

static void blame(struct awake_gpu *gpu, const char *cause, const char *cure)
{
    FIND(gpu->doctor, RESULT_WARN, TEXT("%s is awake: %s.", TITLE(gpu->device), cause), cure,
         record_id(gpu->device));
    gpu->is_explained = true;
}

/* `whose` is how the cause begins. */
static bool check_control(struct awake_gpu *gpu, const char *bus_id, const char *whose)
{
    const char *file = TEXT(PCI_FOLDER "/%s/power/control", bus_id);

    if (!root_line_is(gpu->root, file, "on"))
        return false;
    blame(gpu, TEXT("%s power/control is \"on\", which forbids runtime suspend", whose),
          TEXT("Run: echo auto | sudo tee %s. To make it last, add the udev rule: "
               "ACTION==\"add|bind\", KERNEL==\"%s\", ATTR{power/control}=\"auto\". TLP sets it "
               "too, by RUNTIME_PM_ON_AC and RUNTIME_PM_DENYLIST.",
               file, bus_id));
    return true;
}

/* The card's audio and USB functions share its power. */
static void check_function_of_card(struct awake_gpu *gpu, const char *bus_id)
{
    char class[16] = "";

    if (!root_line_is(gpu->root, TEXT(PCI_FOLDER "/%s/power/runtime_status", bus_id), "active"))
        return;
    ROOT_READ_LINE(gpu->root, TEXT(PCI_FOLDER "/%s/class", bus_id), class);

    bool is_audio = startswith(class, "0x0403");
    const char *what = TEXT("its %s function %s", is_audio ? "audio" : "other", bus_id);
    if (check_control(gpu, bus_id, TEXT("%s is active, and that one's", what)))
        return;
    if (is_audio && root_line_is(gpu->root, "/sys/module/snd_hda_intel/parameters/power_save", "0"))
        blame(gpu, TEXT("%s never suspends, since snd_hda_intel has power_save=0", what),
              "Put \"options snd_hda_intel power_save=1\" in /etc/modprobe.d, and reboot. Some "
              "speakers then click when sound starts.");
    else
        blame(gpu, TEXT("%s is active", what),
              is_audio ? "Play sound through another output than HDMI or DisplayPort. See who "
                         "has it open with: sudo fuser -v /dev/snd/*"
                       : "Unplug what is in the USB-C port that is wired to this GPU.");
}

/* A screen such as "card1-HDMI-A-1". */
static void check_connector(struct awake_gpu *gpu, const char *card, const char *name)
{
    const char *folder = PCI_FILE(gpu->device, TEXT("drm/%s/%s", card, name));
    const char *output = name + strlen(card) + 1;

    /* Not `status`, which some drivers answer by probing the port. */
    if (!root_line_is(gpu->root, TEXT("%s/enabled", folder), "enabled") ||
        root_line_is(gpu->root, TEXT("%s/dpms", folder), "Off"))
        return;
    blame(
        gpu, TEXT("it drives the display on %s", output),
        startswith(output, "eDP") || startswith(output, "LVDS")
            ? "That is the built-in screen. If the laptop also has an integrated GPU, choose "
              "hybrid graphics in the firmware or the maker's tool. Games then run a little slower."
            : "Unplug that display, or move it to a port of the integrated GPU.");
}

/* Also notes the nodes that are this card's alone. */
static void check_displays(struct awake_gpu *gpu)
{
    cleanup(strv_clear) struct strv cards = root_list(gpu->root, PCI_FILE(gpu->device, "drm"), "");

    STRV_FOREACH (card, &cards) {
        cleanup(strv_clear) struct strv connectors =
            root_list(gpu->root, PCI_FILE(gpu->device, TEXT("drm/%s", card)), TEXT("%s-", card));

        keep_error(&gpu->doctor->failure, strv_add(&gpu->nodes, TEXT("/dev/dri/%s", card)));
        STRV_FOREACH (name, &connectors)
            check_connector(gpu, card, name);
    }
}

/* `pattern` is of the option as it is written now, and `wanted` what it should be. */
static void blame_option(struct awake_gpu *gpu, const char *cause, const char *pattern,
                         const char *wanted)
{
    struct setting setting;
    const char *where = "Put that in a file in /etc/modprobe.d";
    char found[TEXT_SIZE];

    if (options_find_option(gpu->root, gpu->driver, pattern, &setting))
        where = TEXT_FORMAT(found, "Change \"%s\" in %s", setting.text,
                            *setting.file ? setting.file : "the kernel's command line");
    blame(gpu, cause,
          TEXT("It needs \"options %s %s\". %s, rebuild the initramfs, and reboot.", gpu->driver,
               wanted, where));
}

static void check_nvidia_option(struct awake_gpu *gpu)
{
    cleanup(freep) char *power = NULL, *parameters = NULL;
    char status[64] = "";

    /* This file takes the driver's lock, which a card that hangs may hold. */
    if (!doc_bool(gpu->device, "silent") && !reason_is(gpu->device, REASON_NOT_RESPONDING) &&
        root_read_text(gpu->root, TEXT("/proc/driver/nvidia/gpus/%s/power", gpu->bus_id), &power) ==
            0)
        text_field(power, "Runtime D3 status", ':', status, sizeof status);
    if (!*status && root_read_text(gpu->root, "/proc/driver/nvidia/params", &parameters) == 0 &&
        text_field_int(parameters, "DynamicPowerManagement", ':') == 0)
        TEXT_COPY(status, "Disabled");

    const char *cause = TEXT("its driver gives its runtime D3 status as \"%s\"", status);
    if (streq(status, "Not supported"))
        blame(gpu, cause,
              "Runtime D3 takes a Turing or later GPU, and firmware that can cut its power. "
              "Without those, it is off only when switched off, as by: prime-select intel");
    else if (startswith(status, "Disabled"))
        blame_option(gpu, cause, "NVreg_DynamicPowerManagement=*",
                     "NVreg_DynamicPowerManagement=0x02");
}

static void check_driver_option(struct awake_gpu *gpu)
{
    struct setting unused;
    int64_t runpm;

    if (streq(gpu->driver, "nvidia"))
        check_nvidia_option(gpu);
    /* Only root may read nouveau's. */
    else if (root_read_int(gpu->root, TEXT("/sys/module/%s/parameters/runpm", gpu->driver),
                           &runpm) == 0
                 ? runpm == 0
                 : options_find_option(gpu->root, gpu->driver, "runpm=0", &unused))
        blame_option(gpu, TEXT("%s was loaded with runpm=0", gpu->driver), "runpm=*", "runpm=-1");
}

static bool holds_node(struct awake_gpu *gpu, const char *pid)
{
    cleanup(strv_clear) struct strv fds = root_list(gpu->root, TEXT("/proc/%s/fd", pid), "");
    char target[TEXT_SIZE];

    gpu->some_are_hidden |=
        root_read_link(gpu->root, TEXT("/proc/%s/fd/0", pid), target) == -EACCES;
    STRV_FOREACH (fd, &fds)
        if (root_read_link(gpu->root, TEXT("/proc/%s/fd/%s", pid, fd), target) == 0 &&
            strv_contains(&gpu->nodes, target))
            return true;
    return false;
}

/* By links alone: to ask the driver for its processes would keep the card awake. */
static void find_holders(struct awake_gpu *gpu)
{
    cleanup(strv_clear) struct strv pids = root_list_numbered(gpu->root, "/proc", "");

    DOC_FOREACH (node, doc_get(gpu->device, "nodes"))
        if (text_is_numbered(json_object_get_string(node), "/dev/nvidia"))
            keep_error(&gpu->doctor->failure, strv_add(&gpu->nodes, json_object_get_string(node)));
    /* With hidepid, other users' processes are not even listed. */
    gpu->some_are_hidden = root_is_live(gpu->root) && !strv_contains(&pids, "1");
    STRV_FOREACH (pid, &pids) {
        char name[32] = "?";

        if (!holds_node(gpu, pid))
            continue;
        ROOT_READ_LINE(gpu->root, TEXT("/proc/%s/comm", pid), name);

        struct holders *list = text_has_word(USUAL_HOLDERS, name) ? &gpu->desktop : &gpu->programs;
        if (!text_has_word(HARMLESS_HOLDERS, name) && list->count++ <= MOST_NAMED)
            text_append(list->names, sizeof list->names, ", ",
                        list->count > MOST_NAMED ? "and more" : TEXT("%s (%s)", name, pid));
    }
}

static void check_processes(struct awake_gpu *gpu)
{
    if (!gpu->doctor->is_capture)
        find_holders(gpu);
    if (gpu->programs.count)
        blame(gpu, TEXT("it is held open by %s", gpu->programs.names),
              "End them, or start them on the integrated GPU. A monitor that polls, such as nvtop "
              "or a status bar, keeps it awake as surely as a job does.");
    else if (gpu->desktop.count && !gpu->is_explained)
        blame(gpu,
              TEXT("no setting forbids its sleep, and it is held open only by %s",
                   gpu->desktop.names),
              "These usually let it sleep, so ask again in a minute. If it is still awake, have "
              "the desktop draw on the integrated GPU (as by: prime-select on-demand), or stop "
              "the service.");
}

static void explain(struct awake_gpu *gpu)
{
    cleanup(strv_clear) struct strv functions = root_list(gpu->root, PCI_FOLDER, "");

    if (root_line_is(gpu->root, PCI_FILE(gpu->device, "power/runtime_status"), "error"))
        blame(gpu, "a suspend or resume failed, and the kernel tries no more",
              "See why in: sudo dmesg. Then reboot.");
    check_driver_option(gpu);
    check_control(gpu, gpu->bus_id, "its");
    check_displays(gpu);
    STRV_FOREACH (bus_id, &functions)
        if (bus_id_same_slot(gpu->bus_id, bus_id) && !streq(gpu->bus_id, bus_id))
            check_function_of_card(gpu, bus_id);
    check_processes(gpu);
    if (!gpu->is_explained)
        FIND(gpu->doctor, gpu->some_are_hidden ? RESULT_SKIP : RESULT_PASS,
             TEXT("%s is awake, but nothing was found that keeps it so%s.", TITLE(gpu->device),
                  gpu->some_are_hidden ? " among the processes that you may see" : ""),
             gpu->some_are_hidden
                 ? "Run: sudo hwprobectl doctor sleep"
                 : "If it is still awake in a minute, look for a program that "
                   "polls it, such as a status bar that runs nvidia-smi or sensors.",
             record_id(gpu->device));
}

/* Only the port above it can cut its power. */
static void check_sleeper(struct doctor *doctor, json_object *device)
{
    const char *allowed = PCI_FILE(device, "d3cold_allowed");
    const char *port = PCI_FILE(device, "../power/control");
    bool is_forbidden = root_line_is(doctor->root, allowed, "0");

    if (root_line_is(doctor->root, PCI_FILE(device, "power_state"), "D3hot") &&
        (is_forbidden || root_line_is(doctor->root, port, "on")))
        FIND(doctor, RESULT_WARN,
             TEXT("%s is asleep, but still draws power (D3hot): %s.", TITLE(device),
                  is_forbidden ? "d3cold_allowed is 0" : "its PCIe port may not suspend"),
             TEXT("Run: echo %s | sudo tee %s. A few laptops cannot wake it from there.",
                  is_forbidden ? "1" : "auto", is_forbidden ? allowed : port),
             record_id(device));
    else
        FIND(doctor, RESULT_PASS, TEXT("%s is asleep, and was not woken.", TITLE(device)), NULL,
             record_id(device));
}

/* Where the firmware does not name the chassis, an integrated GPU beside the card is the sign. */
static bool may_be_laptop(struct doctor *doctor)
{
    return machine_is_laptop(doctor->root, doctor->machine) ||
           (!root_exists(doctor->root, "/sys/class/dmi/id/chassis_type") &&
            doc_find(profile_devices(doctor->machine), "kind", "gpu_integrated"));
}

void check_sleep(struct doctor *doctor)
{
    if (!may_be_laptop(doctor)) {
        FIND(doctor, RESULT_SKIP, "This check is only for laptops.");
        return;
    }
    DOC_FOREACH (device, profile_devices(doctor->machine)) {
        struct awake_gpu gpu = { doctor, doctor->root, device, doc_string(device, "bus_id"),
                                 doc_string(device, "driver") };
        struct pm_state pm;

        if (!accelerator_is_kind(device, "gpu_discrete") || reason_is(device, REASON_PASSTHROUGH))
            continue;
        pm_refresh(doctor->root, TEXT(PCI_FOLDER "/%s", gpu.bus_id), &pm);
        if (pm.suspended)
            check_sleeper(doctor, device);
        else if (pm.is_known)
            explain(&gpu);
        strv_clear(&gpu.nodes);
    }
    FIND_IF_NONE(doctor, RESULT_SKIP, "No discrete GPU shows whether it sleeps.");
}
