#include "drivers/nvidia/install.h"

#include "host/firmware.h"
#include "util/number.h"

enum { FIRST_TURING = 0x1e00, FIRST_BLACKWELL = 0x2900, VERSION_SIZE = 48 };

/* The last branch for each run of ids, from the list of legacy GPUs in NVIDIA's installer. */
static const struct {
    unsigned from;
    int branch;
} last_branches[] = {
    { 0x0000, 71 },      { 0x0040, 304 }, { 0x00a0, 71 },  { 0x00c0, 304 }, { 0x00fa, 173 },
    { 0x0100, 71 },      { 0x0110, 96 },  { 0x0140, 304 }, { 0x0150, 71 },  { 0x0160, 304 },
    { 0x0170, 96 },      { 0x0190, 340 }, { 0x01a0, 96 },  { 0x01d0, 304 }, { 0x01f0, 96 },
    { 0x0210, 304 },     { 0x0250, 96 },  { 0x0290, 304 }, { 0x0300, 173 }, { 0x0380, 304 },
    { 0x0400, 340 },     { 0x0530, 304 }, { 0x05e0, 340 }, { 0x06c0, 390 }, { 0x06e0, 340 },
    { 0x07e0, 304 },     { 0x0840, 340 }, { 0x0dc0, 390 }, { 0x0fc0, 470 }, { 0x0fef, 367 },
    { 0x0ff3, 470 },     { 0x1040, 390 }, { 0x10c0, 340 }, { 0x1140, 390 }, { 0x1180, 470 },
    { 0x11bf, 367 },     { 0x11c0, 470 }, { 0x1200, 390 }, { 0x1280, 470 }, { 0x1340, 580 },
    { FIRST_TURING, 0 },
};

/* No earlier branch knows a GPU of that generation. Some of its GPUs need a later one still. */
static const struct {
    struct id_range ids;
    int branch;
} first_branches[] = {
    { { FIRST_BLACKWELL, 0xffff }, 570 },
    { { 0x2600, 0x28ff }, 520 }, /* Ada */
    { { 0x2200, 0x25ff }, 450 }, /* Ampere, Hopper */
    { { FIRST_TURING, 0x21ff }, 410 },
};

/* A driver that brings its own root comes first: what the host has beside it is not in use. */
const char *const nvidia_library_folders[] = {
    NVIDIA_CONTAINER_ROOT "/usr/lib/x86_64-linux-gnu",
    NVIDIA_CONTAINER_ROOT "/usr/lib/aarch64-linux-gnu",
    NVIDIA_CONTAINER_ROOT "/usr/lib64",
    "/home/kubernetes/bin/nvidia/lib64", /* GKE, on the node and in a pod */
    "/usr/local/nvidia/lib64",
    "/run/opengl-driver/lib", /* NixOS */
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib/aarch64-linux-gnu",
    "/usr/lib64",
    "/usr/lib/powerpc64le-linux-gnu",
    "/usr/lib",
};

int nvidia_last_branch(const struct device *device)
{
    int branch = 0;

    FOREACH (run, last_branches)
        if (device->device_id && device->device_id >= run->from)
            branch = run->branch;
    return branch;
}

static int first_branch(const struct device *device)
{
    FOREACH (generation, first_branches)
        if (device->device_id >= generation->ids.first && device->device_id <= generation->ids.last)
            return generation->branch;
    return 0;
}

bool nvidia_is_chipset(const struct device *device)
{
    static const struct id_range nforce[] = {
        { 0x01a0, 0x01a0 }, { 0x01f0, 0x01f0 }, { 0x0240, 0x0247 }, { 0x03d0, 0x03d6 },
        { 0x0530, 0x053f }, { 0x07e0, 0x07e5 }, { 0x0840, 0x08bf }, { 0 },
    };

    return id_is_in(device->device_id, nforce);
}

static bool is_version(const char *text)
{
    return strchr(text, '.') && strspn(text, "0123456789") >= 2 &&
           !text[strspn(text, "0123456789.")];
}

/* 0 for no version. */
static int64_t branch_of(const char *version)
{
    int64_t branch = 0;

    parse_int(TEXT("%.*s", (int)strcspn(version, "."), version), &branch);
    return branch;
}

void nvidia_read_version(struct root *root, char *buffer, size_t size)
{
    char line[256], *cursor = line;

    *buffer = '\0';
    if (ROOT_READ_LINE(root, "/proc/driver/nvidia/version", line) == 0)
        for (const char *word; !*buffer && (word = text_next_word(&cursor));)
            if (is_version(word))
                text_format(buffer, size, "%s", word);
}

/* The version that NAME.so.1 leads to, or "". False if the folder has no such library. */
static bool read_library(struct root *root, const char *folder, const char *name,
                         char ret_version[VERSION_SIZE])
{
    char path[TEXT_SIZE];

    *ret_version = '\0';
    if (root_resolve(root, TEXT("%s/%s.so.1", folder, name), path) < 0)
        return false;

    const char *version = startswith(basename(path), TEXT("%s.so.", name));
    if (version && is_version(version))
        text_format(ret_version, VERSION_SIZE, "%s", version);
    return true;
}

/* Returns the folder of that library of the driver's, or NULL. */
static const char *find_library(struct root *root, const char *name, char ret_version[VERSION_SIZE])
{
    FOREACH (folder, nvidia_library_folders)
        if (read_library(root, *folder, name, ret_version))
            return *folder;
    return NULL;
}

/* NVML first, since libcuda can be left out, or be cuda-compat's. */
static bool find_installed(struct root *root, char ret_version[VERSION_SIZE])
{
    return find_library(root, "libnvidia-ml", ret_version) ||
           find_library(root, "libcuda", ret_version);
}

bool nvidia_is_installed(struct root *root)
{
    char version[VERSION_SIZE];

    return find_installed(root, version);
}

/* cuda-compat brings the libcuda of a later branch by design, and leaves NVML the module's. */
static bool is_forward_compatible(struct root *root, const char *folder, const char *library,
                                  const char *loaded)
{
    char management[VERSION_SIZE];

    read_library(root, folder, "libnvidia-ml", management);
    return branch_of(library) > branch_of(loaded) &&
           (*management ? streq(management, loaded)
                        : root_exists(root, TEXT("%s/libcuda.so.%s", folder, loaded)));
}

void nvidia_check_versions(struct scan *scan, struct device *device)
{
    const char *loaded = device->driver_version;
    char library[VERSION_SIZE];

    const char *folder = find_library(scan->root, "libcuda", library);
    bool differs = *library && *loaded && !streq(library, loaded) &&
                   !is_forward_compatible(scan->root, folder, library, loaded);
    if (differs || sample_get(device_facts(device), METRIC_START_STATUS) == START_VERSION_MISMATCH)
        device_set_reason(
            device, REASON_VERSION_MISMATCH,
            "The loaded driver is %s but the installed libraries are %s, so new processes "
            "cannot start CUDA; running ones carry on. Reboot, or stop them and run: sudo "
            "modprobe -r nvidia_drm nvidia_modeset nvidia_uvm nvidia && sudo modprobe nvidia",
            *loaded ? loaded : "one version", differs ? library : "another");
}

void nvidia_choose_module(const struct device *device, struct module_choice *choice)
{
    int branch = nvidia_last_branch(device);

    if (branch)
        TEXT_FORMAT(choice->cure,
                    "Install NVIDIA's driver of branch %d, the last for this GPU, then run: sudo "
                    "modprobe nvidia%s",
                    branch, branch < 390 ? ". On a recent kernel only nouveau can drive it." : "");
    else if (device->device_id >= FIRST_BLACKWELL)
        TEXT_COPY(choice->cure,
                  "Install NVIDIA's driver with the open kernel module, then run: sudo "
                  "modprobe nvidia");
}

enum flavour { FLAVOUR_UNKNOWN, FLAVOUR_OPEN, FLAVOUR_CLOSED };

/* Arch keeps a licence for each package. dpkg keeps a removed one's list and postrm, and no sums.
 */
static bool has_open_package(struct root *root)
{
    cleanup(strv_clear) struct strv licences =
        root_list(root, "/usr/share/licenses", "nvidia-open");
    cleanup(strv_clear) struct strv files = root_list(root, "/var/lib/dpkg/info", "nvidia-dkms-");

    STRV_FOREACH (file, &files) {
        const char *package = TEXT("%.*s", (int)strcspn(file, "."), file);

        if (endswith(package, "-open") && (strv_contains(&files, TEXT("%s.md5sums", package)) ||
                                           !strv_contains(&files, TEXT("%s.postrm", package))))
            return true;
    }
    return licences.count;
}

static enum flavour find_flavour(struct root *root, const struct module_files *files)
{
    char line[256];

    if (ROOT_READ_LINE(root, "/proc/driver/nvidia/version", line) == 0)
        return strstr(line, "Open Kernel Module") ? FLAVOUR_OPEN
               : strstr(line, "Kernel Module")    ? FLAVOUR_CLOSED
                                                  : FLAVOUR_UNKNOWN;
    /* Packages mark the open one. One with no mark may be either. */
    return files && (strstr(files->path, "-open") || strstr(files->dkms_package, "-open") ||
                     (files->path[0] && has_open_package(root)))
               ? FLAVOUR_OPEN
               : FLAVOUR_UNKNOWN;
}

bool nvidia_diagnose_flavour(struct scan *scan, struct device *device,
                             const struct module_files *files, enum reason reason)
{
    enum flavour flavour = find_flavour(scan->root, files);

    if (flavour == FLAVOUR_OPEN && nvidia_last_branch(device))
        device_set_cause(
            device, reason, CAUSE_WRONG_FLAVOUR,
            "NVIDIA's open kernel module drives only Turing and later. Install the "
            "proprietary one of branch %d in its place, then run: sudo modprobe nvidia",
            nvidia_last_branch(device));
    else if (flavour == FLAVOUR_CLOSED && device->device_id >= FIRST_BLACKWELL)
        device_set_cause(
            device, reason, CAUSE_WRONG_FLAVOUR,
            "From Blackwell on a GPU needs NVIDIA's open kernel module, and the "
            "proprietary one is loaded. Install the open one (such as: sudo apt install "
            "nvidia-open) and reboot.");
    else
        return false;
    return true;
}

/* The open module does nothing without the GSP's firmware, of its own version. */
static bool diagnose_firmware(struct scan *scan, struct device *device, const char *version,
                              enum reason reason)
{
    if (find_flavour(scan->root, NULL) != FLAVOUR_OPEN ||
        !firmware_is_absent(scan->root, TEXT("nvidia/%s", version)))
        return false;
    device_set_cause(
        device, reason, CAUSE_FIRMWARE_ABSENT,
        "NVIDIA's open module needs its firmware, which is not in /lib/firmware/nvidia/%s. Install "
        "that version's firmware package, run sudo update-initramfs -u, and reboot.",
        version);
    return true;
}

bool nvidia_diagnose(struct scan *scan, struct device *device, const struct module_files *files,
                     enum reason reason)
{
    int first = first_branch(device), last = nvidia_last_branch(device);
    char version[VERSION_SIZE];

    nvidia_read_version(scan->root, version, sizeof version);
    if (!*version)
        find_installed(scan->root, version);

    int64_t branch = branch_of(version);
    /* A branch has versions up to the next round number: 580 covers 582. */
    if (last && branch / 10 > last / 10)
        device_set_cause(
            device, reason, CAUSE_DRIVER_TOO_NEW,
            "The last branch of NVIDIA's driver for this GPU is %d, and %s is installed. "
            "Install that branch in its place, then run: sudo modprobe nvidia",
            last, version);
    else if (branch && branch < first)
        device_set_cause(device, reason, CAUSE_DRIVER_TOO_OLD,
                         "NVIDIA's driver %s is older than this GPU, which needs %d or later%s. "
                         "Install a current one and reboot; check with: nvidia-smi",
                         version, first,
                         device->device_id >= FIRST_BLACKWELL ? " with the open kernel module"
                                                              : "");
    else
        return nvidia_diagnose_flavour(scan, device, files, reason) ||
               diagnose_firmware(scan, device, version, reason);
    return true;
}
