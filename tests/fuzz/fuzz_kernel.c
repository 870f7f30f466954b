/* What the diagnosis reads: the command line, modprobe.d, the modules' index, BARs and names. */
#include "device/bars.h"
#include "device/sensors.h"
#include "drivers/amd/models.h"
#include "host/module_options.h"
#include "host/modules.h"
#include "tests/fuzz/fuzz.h"

static void require_sound_setting(struct root *root, const struct setting *setting)
{
    require(*setting->text && is_harmless(setting->text) && is_harmless(setting->file));
    require(!*setting->file || strstr(setting->file, "/modprobe.d/"));
    require(*setting->file || root_exists(root, "/proc/cmdline"));
}

FUZZ(modprobe)
{
    static const char *const modules[] = { "nvidia", "nvidia_drm", "amdgpu" };
    cleanup(tree_remove) struct tree tree = { 0 };
    struct setting setting;

    tree_make(text, &tree);
    if (!tree.root)
        return;
    FOREACH (module, modules) {
        if (options_find_block(tree.root, *module, &setting))
            require_sound_setting(tree.root, &setting);

        bool stops = options_find_no_modeset(tree.root, *module, &setting);
        if (stops)
            require_sound_setting(tree.root, &setting);
        require(stops || !options_has_parameter(tree.root, "nomodeset"));
    }
}

FUZZ(modules)
{
    cleanup(tree_remove) struct tree tree = { 0 };
    struct module_files files;

    tree_make(text, &tree);
    if (!tree.root)
        return;
    modules_find(tree.root, "nvidia nvidia-[0-9]* amdgpu", true, &files);
    /* The path is for opening, so it is as on disk. `machine` sees that a reason repairs it. */
    require(is_harmless(files.release));
    require(is_harmless(files.other_release) && is_harmless(files.dkms_package));
    require(!*files.path || (*files.path == '/' && !*files.other_release));
    if (modules_may_be_refused(tree.root, &files))
        require(*files.path && files.is_out_of_tree);
}

FUZZ(pci_resource)
{
    cleanup(tree_remove) struct tree tree = { 0 };
    struct device device = { .path = "/card" };

    tree_make(text, &tree);
    if (!tree.root)
        return;

    struct scan scan = { .root = tree.root };
    int unassigned = bars_find_unassigned(&scan, &device);
    require(unassigned >= -1 && unassigned < 6);
    require(unassigned < 0 || root_exists(tree.root, "/card/resource"));
    for (int bar = 0; bar < 6; bar++)
        require(bars_size(&scan, &device, bar) >= 0);
}

FUZZ(amdgpu_ids)
{
    cleanup(tree_remove) struct tree tree = { 0 };
    struct device device = { .path = "/card", .device_id = 0x744c };

    tree_make(text, &tree);
    if (!tree.root)
        return;
    amd_read_marketing_name(&(struct scan){ .root = tree.root }, &device);
    require(is_harmless(device.name));
}

FUZZ(alarms)
{
    cleanup(sensors_clear) struct sensors first = { 0 }, second = { 0 };
    cleanup(doc_freep) json_object *alarms = NULL;
    struct error error;

    if (doc_parse(text, &error, &alarms) < 0)
        return;
    require(sensors_read(alarms, &first) == 0);

    cleanup(doc_freep) json_object *list = sensors_to_json(&first);
    cleanup(doc_freep) json_object *saved = sensors_write(&first, THERMAL_WARM);
    require(doc_length(list) == first.count && is_all_harmless(list));
    require(sensors_read(saved, &second) == 0);
    require(second.count == doc_length(saved));
    if (second.count)
        require(sensors_worst(&second)->state == sensors_worst(&first)->state);
}
