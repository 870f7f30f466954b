#include "device/diagnose.h"

#include "device/bars.h"
#include "host/firmware.h"
#include "host/module_options.h"
#include "host/modules.h"

struct diagnosis {
    struct scan *scan;
    struct device *device;
    struct module_choice choice;
    char module[64]; /* the one of fit.modules that is loaded, or else most likely to load */
    bool is_loaded;
    enum reason reason;
    bool is_blocked;
    struct setting block;
    struct module_files files;
};

/* True if it has found the cause. */
typedef bool cause_test(struct diagnosis *diagnosis);

#define SET_CAUSE(diagnosis, cause, ...)                                                           \
    (device_set_cause((diagnosis)->device, (diagnosis)->reason, cause, __VA_ARGS__), true)

#define BOOT_OPTIONS                                                                               \
    "the boot options (/etc/default/grub, then: sudo update-grub; grubby on Fedora; cmdline.txt "  \
    "on a Raspberry Pi)"
#define REMOVE_PARAMETER "from " BOOT_OPTIONS " and reboot."
#define REBUILD_INITRD "sudo update-initramfs -u (or: sudo dracut -f)"

static bool in_wsl(struct diagnosis *diagnosis)
{
    if (diagnosis->scan->wsl)
        device_set_reason(
            diagnosis->device, REASON_NO_DRIVER,
            "WSL's kernel has no %s driver, and none can be added for this device. Use it "
            "from Windows, and keep WSL current with: wsl.exe --update",
            diagnosis->module[0] ? diagnosis->module : "matching");
    return diagnosis->scan->wsl;
}

static bool iommu_is_off(struct diagnosis *diagnosis)
{
    char *cursor = TEXT("%s", diagnosis->device->driver->iommu_off ?: "");

    for (const char *word; (word = text_next_word(&cursor));) {
        if (options_has_parameter(diagnosis->scan->root, word)) {
            device_set_cause(
                diagnosis->device, REASON_IOMMU_OFF, CAUSE_IOMMU_DISABLED,
                "%s needs the IOMMU, which %s on the kernel command line turns off. Remove "
                "%s " REMOVE_PARAMETER,
                diagnosis->module, word, word);
            return true;
        }
    }
    return false;
}

static bool bar_has_no_address(struct diagnosis *diagnosis)
{
    int bar = bars_find_unassigned(diagnosis->scan, diagnosis->device);

    return bar >= 0 &&
           SET_CAUSE(
               diagnosis, CAUSE_BAR_UNASSIGNED,
               "The firmware found no room for its BAR %d, so no driver can reach it. Turn on "
               "Above 4G Decoding in the firmware's setup "
               "(in a guest, boot with UEFI and a larger MMIO window), or add pci=realloc "
               "to " BOOT_OPTIONS ", and reboot.",
               bar);
}

static const char *how_to_remove(const struct setting *setting, char buffer[2 * TEXT_SIZE])
{
    if (!setting->file[0])
        return text_format(buffer, 2 * (size_t)TEXT_SIZE,
                           "%s on the kernel command line. Take that " REMOVE_PARAMETER,
                           setting->text);
    return text_format(buffer, 2 * (size_t)TEXT_SIZE,
                       "\"%s\" in %s. Remove the lines about it there, run " REBUILD_INITRD
                       ", and reboot.",
                       setting->text, setting->file);
}

static bool modeset_is_off(struct diagnosis *diagnosis)
{
    char cure[2 * TEXT_SIZE];
    struct setting setting;

    return diagnosis->choice.needs_modeset &&
           options_find_no_modeset(diagnosis->scan->root, diagnosis->module, &setting) &&
           SET_CAUSE(diagnosis, CAUSE_NOMODESET, "%s leaves it alone because of %s",
                     diagnosis->module, how_to_remove(&setting, cure));
}

static bool is_declined(struct diagnosis *diagnosis)
{
    char cure[2 * TEXT_SIZE];
    struct setting setting;

    return diagnosis->choice.declined_by[0] &&
           options_find_option(diagnosis->scan->root, diagnosis->module,
                               diagnosis->choice.declined_by, &setting) &&
           SET_CAUSE(diagnosis, CAUSE_EXCLUDED, "%s leaves it alone because of %s",
                     diagnosis->module, how_to_remove(&setting, cure));
}

static bool is_blacklisted(struct diagnosis *diagnosis)
{
    const char *file = basename(diagnosis->files.path);
    char cure[2 * TEXT_SIZE];

    /* Debian gives the file another name, which a blacklist may use. */
    if (!diagnosis->is_blocked && !diagnosis->is_loaded && *file)
        diagnosis->is_blocked = options_find_block(
            diagnosis->scan->root, TEXT("%.*s", (int)strcspn(file, "."), file), &diagnosis->block);
    return diagnosis->is_blocked &&
           SET_CAUSE(diagnosis, CAUSE_BLACKLISTED, "%s is blacklisted by %s", diagnosis->module,
                     how_to_remove(&diagnosis->block, cure));
}

static bool is_not_built(struct diagnosis *diagnosis)
{
    const struct module_files *files = &diagnosis->files;

    if (diagnosis->is_loaded || files->path[0] ||
        !(files->other_release[0] ||
          ((files->dkms_package[0] || files->has_akmod) && files->has_tree)))
        return false;
    if (!files->has_tree &&
        !root_exists(diagnosis->scan->root, TEXT("/lib/modules/%s", files->release)))
        return SET_CAUSE(
            diagnosis, CAUSE_MODULE_NOT_BUILT,
            "The running kernel, %s, has no modules on disk, as after an upgrade; %s is "
            "there only for %s. Reboot: sudo reboot",
            files->release, diagnosis->module, files->other_release);
    if (files->other_release[0] && (!files->is_out_of_tree || files->prebuilt[0]))
        return SET_CAUSE(
            diagnosis, CAUSE_MODULE_NOT_BUILT,
            "%s is there only for kernel %s, and %s is running. Boot that one, or install "
            "the rest of this one's modules (on Ubuntu: sudo apt install "
            "linux-modules-%s-%s), then run: sudo modprobe %s",
            diagnosis->module, files->other_release, files->release,
            files->prebuilt[0] ? files->prebuilt : "extra", files->release, diagnosis->module);
    return SET_CAUSE(diagnosis, CAUSE_MODULE_NOT_BUILT,
                     "%s has not been built for the running kernel, %s%s%s. Install that kernel's "
                     "headers and rebuild it: %s && sudo modprobe %s",
                     diagnosis->module, files->release,
                     files->other_release[0] ? ", only for " : "", files->other_release,
                     files->dkms_package[0] ? "sudo dkms autoinstall"
                     : files->has_akmod     ? "sudo akmods --force"
                                            : "run its installer again",
                     diagnosis->module);
}

/* Before the checks below, since signing a module that cannot drive the card would not help. */
static bool is_of_another_generation(struct diagnosis *diagnosis)
{
    const struct driver *driver = diagnosis->device->driver;

    return driver->diagnose && driver->diagnose(diagnosis->scan, diagnosis->device,
                                                &diagnosis->files, diagnosis->reason);
}

static bool secure_boot_refuses(struct diagnosis *diagnosis)
{
    return !diagnosis->is_loaded &&
           modules_may_be_refused(diagnosis->scan->root, &diagnosis->files) &&
           SET_CAUSE(
               diagnosis, CAUSE_SECURE_BOOT,
               "Under Secure Boot the kernel loads only modules that are signed with an enrolled "
               "key, and %s is not from the kernel's own package. "
               "Enrol the key that signs it, and reboot to confirm: sudo mokutil --import %s (or "
               "turn Secure Boot off)",
               diagnosis->files.path,
               modules_own_key(diagnosis->scan->root) ?: "KEY.der, after signing it with that key");
}

static bool firmware_is_missing(struct diagnosis *diagnosis)
{
    const char *firmware = diagnosis->choice.firmware, *module = diagnosis->module;

    if (!firmware || !firmware_is_absent(diagnosis->scan->root, firmware))
        return false;

    const char *place = TEXT("/lib/firmware/%.*s", (int)strcspn(firmware, " "), firmware);
    const char *package = diagnosis->device->driver->firmware_package ?: "linux-firmware";
    if (diagnosis->is_loaded)
        device_set_cause(diagnosis->device, REASON_FIRMWARE_MISSING, CAUSE_FIRMWARE_ABSENT,
                         "%s is loaded, but its firmware is not in %s. Install %s, then run: sudo "
                         "modprobe -r %s && sudo modprobe %s",
                         module, place, package, module, module);
    else
        device_set_cause(
            diagnosis->device, REASON_NO_DRIVER, CAUSE_FIRMWARE_ABSENT,
            "No driver is bound, and its firmware is not in %s. Install %s, and the %s "
            "driver if need be, then run: sudo modprobe %s",
            place, package, module, module);
    return true;
}

static bool has_only_its_sibling(struct diagnosis *diagnosis)
{
    const struct driver *driver = diagnosis->device->driver;
    char *cursor = TEXT("%s %s", driver->modules, driver->other_modules ?: "");

    for (const char *name; diagnosis->choice.is_narrowed && !diagnosis->is_loaded &&
                           (name = text_next_word(&cursor));)
        if (!text_has_word(diagnosis->choice.modules, name) &&
            modules_is_loaded(diagnosis->scan->root, name))
            return SET_CAUSE(diagnosis, CAUSE_WRONG_DRIVER,
                             "%s is loaded, but does not drive this generation. %s", name,
                             diagnosis->choice.cure);
    return false;
}

static void give_the_usual_cure(struct diagnosis *diagnosis)
{
    const struct module_files *files = &diagnosis->files;
    enum cause cause = files->path[0]    ? CAUSE_MODULE_NOT_LOADED
                       : files->has_tree ? CAUSE_MODULE_NOT_INSTALLED
                                         : CAUSE_NONE;

    if (diagnosis->is_loaded)
        device_set_reason(
            diagnosis->device, REASON_PROBE_FAILED,
            "%s is loaded but has not taken this device: it failed to start it, is too old "
            "for it, or was unbound. See why with: sudo dmesg | grep -i %s",
            diagnosis->module, diagnosis->module);
    else if (files->path[0])
        device_set_cause(diagnosis->device, REASON_NO_DRIVER, cause,
                         "No driver is bound. The %s driver is installed; run: sudo modprobe %s",
                         diagnosis->module, diagnosis->module);
    else if (diagnosis->choice.cure[0])
        device_set_cause(diagnosis->device, REASON_NO_DRIVER, cause, "No driver is bound. %s",
                         diagnosis->choice.cure);
    else
        device_set_cause(
            diagnosis->device, REASON_NO_DRIVER, cause,
            "No driver is bound. Install the %s driver if need be, then run: sudo modprobe %s",
            diagnosis->module, diagnosis->module);
}

/* Of several modules that would do: one that is loaded, else the first that nothing blocks. */
static void choose_module(struct diagnosis *diagnosis)
{
    struct root *root = diagnosis->scan->root;
    char *cursor = TEXT("%s", diagnosis->choice.modules);
    struct setting block;

    for (const char *name; !diagnosis->is_loaded && (name = text_next_word(&cursor));) {
        /* vfio-pci takes only what it is given, so its being loaded says nothing. */
        diagnosis->is_loaded =
            !diagnosis->device->driver->works_through_vfio && modules_is_loaded(root, name);
        if (diagnosis->is_loaded || (diagnosis->is_blocked && diagnosis->choice.is_narrowed &&
                                     !options_find_block(root, name, &block))) {
            TEXT_COPY(diagnosis->module, name);
            diagnosis->is_blocked = false;
        } else if (!diagnosis->module[0]) {
            TEXT_COPY(diagnosis->module, name);
            diagnosis->is_blocked = options_find_block(root, name, &diagnosis->block);
        }
    }
}

/* Eight unbound cards of one kind need the indexes read once. */
static void find_files(struct diagnosis *diagnosis)
{
    const struct driver *driver = diagnosis->device->driver;
    const char *patterns =
        TEXT("%s %s", diagnosis->module,
             startswith(driver->module_files ?: "", diagnosis->module) ? driver->module_files : "");
    struct scan *scan = diagnosis->scan;

    if (!diagnosis->module[0] || driver->works_through_vfio)
        return;
    if (!streq(scan->last_module, diagnosis->module))
        modules_find(scan->root, patterns, driver->out_of_tree, &scan->last_files);
    TEXT_COPY(scan->last_module, diagnosis->module);
    diagnosis->files = scan->last_files;
}

static struct diagnosis prepare(struct scan *scan, struct device *device)
{
    const struct driver *driver = device->driver;
    struct diagnosis diagnosis = {
        scan, device, { driver->modules, driver->firmware, .needs_modeset = driver->needs_modeset }
    };

    TEXT_COPY(diagnosis.choice.cure, driver->cure ?: "");
    if (driver->choose_module)
        driver->choose_module(device, &diagnosis.choice);
    choose_module(&diagnosis);
    find_files(&diagnosis);
    /* The released codes go by whether the module is loaded, whatever the cause. */
    diagnosis.reason = diagnosis.is_loaded ? REASON_PROBE_FAILED : REASON_NO_DRIVER;
    return diagnosis;
}

static bool find_cause(struct diagnosis *diagnosis)
{
    static cause_test *const tests[] = {
        in_wsl,
        iommu_is_off,
        bar_has_no_address,
        modeset_is_off,
        is_declined,
        is_blacklisted,
        is_not_built,
        is_of_another_generation,
        secure_boot_refuses,
        firmware_is_missing,
        has_only_its_sibling,
    };

    FOREACH (next, tests)
        if ((*next)(diagnosis))
            return true;
    return false;
}

static void diagnose_unbound(struct scan *scan, struct device *device)
{
    struct diagnosis diagnosis = prepare(scan, device);

    if (!find_cause(&diagnosis))
        give_the_usual_cure(&diagnosis);
}

bool diagnose_bound(struct scan *scan, struct device *device, enum reason reason)
{
    struct diagnosis diagnosis = prepare(scan, device);
    enum reason before = device->reason;

    diagnosis.reason = reason;
    device->reason = REASON_NONE;
    if (find_cause(&diagnosis))
        return true;
    device->reason = before;
    return false;
}

void diagnose_driver(struct scan *scan, struct device *device)
{
    bool reserved = streq(device->module, "pci-stub") || streq(device->module, "pciback") ||
                    streq(device->module, "vfio-pci") || endswith(device->module, "_vfio_pci");

    if (reserved && !(device->driver->works_through_vfio && streq(device->module, "vfio-pci")))
        device_set_reason(
            device, REASON_PASSTHROUGH,
            "It is bound to %s, and so reserved for a virtual machine. To use it here, "
            "stop that guest and run: sudo driverctl unset-override %s",
            device->module, device->bus_id);
    else if (!device->bound && !device->reason)
        diagnose_unbound(scan, device);
    else if (device->module[0])
        ROOT_READ_LINE(scan->root, TEXT("/sys/module/%s/version", device->module),
                       device->driver_version);
    device->ready = !device->reason;
}

void diagnose_nodes(struct scan *scan, struct device *device)
{
    if (!device->missing[0])
        return;
    if (scan->wsl)
        device_set_reason(device, REASON_NODE_MISSING,
                          "%s is missing. Update the GPU's driver in Windows, then run: wsl.exe "
                          "--update. In a container, pass the node in with --device.",
                          device->missing);
    else
        device_set_reason(
            device, REASON_NODE_MISSING,
            "The driver is bound, but %s is not there or not yet set up. Run: sudo udevadm "
            "trigger --settle. In a container, pass the node in with --device.",
            device->missing);
}
