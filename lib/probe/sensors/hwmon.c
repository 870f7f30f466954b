#include "probe/sensors/hwmon.h"

#include "device/drivers.h"

#define HWMON_FOLDER "/sys/class/hwmon"

static const struct chip_limits cpu_chips[] = {
    { "coretemp", "crit" }, /* TjMax, where it throttles; "max" is only for the fan */
    { "k10temp", "crit" },  /* Zen has none, and "max" is a made-up 70 degrees */
    { "zenpower" },
};

static const struct chip_limits *find_device_chip(const char *name)
{
    static const struct chip_limits usual = { NULL, "crit", "emergency" };

    DRIVER_FOREACH (driver)
        if (streq(driver->chip_limits.chip, name))
            return &driver->chip_limits;
    return &usual;
}

static int64_t read_value(struct root *root, const char *prefix, const char *name)
{
    int64_t value = 0;

    if (name)
        root_read_int(root, TEXT("%s_%s", prefix, name), &value);
    return value;
}

static void read_channel(struct sweep *sweep, const struct chip_limits *chip, const char *prefix,
                         const char *owner, const char *accelerator)
{
    char label[64];

    if (ROOT_READ_LINE(sweep->root, TEXT("%s_label", prefix), label) < 0)
        TEXT_COPY(label, chip->chip ?: basename(prefix));

    /* Tctl is Tdie plus an offset for the fan, on the chips that have both. */
    const char *folder = TEXT("%.*s", (int)(basename(prefix) - prefix), prefix);
    if (streq(label, "Tctl") && (root_line_is(sweep->root, TEXT("%stemp1_label", folder), "Tdie") ||
                                 root_line_is(sweep->root, TEXT("%stemp2_label", folder), "Tdie")))
        return;

    sweep->has_package_sensor |= startswith(label, "Package id") != NULL;
    struct sensor *sensor =
        sweep_add(sweep, TEXT("%s/%s", owner, basename(prefix)), label, accelerator);
    if (!sensor)
        return;
    sweep_read(sweep, TEXT("%s_input", prefix), 1, &sensor->sample, METRIC_TEMP);
    thermal_limit_hot(&sensor->limits, read_value(sweep->root, prefix, chip->slows_down));
    thermal_limit_shutdown(&sensor->limits, read_value(sweep->root, prefix, chip->shuts_down));
}

static void read_channels(struct sweep *sweep, const struct chip_limits *chip, const char *folder,
                          const char *owner, const char *accelerator)
{
    cleanup(strv_clear) struct strv files = root_list(sweep->root, folder, "temp");

    STRV_FOREACH (file, &files)
        if (endswith(file, "_input"))
            read_channel(sweep, chip, TEXT("%s/%.*s", folder, (int)strcspn(file, "_"), file), owner,
                         accelerator);
}

void sweep_device_chip(struct sweep *sweep, const char *folder, const char *id)
{
    size_t first = sweep->list.count;
    char name[32] = "";

    ROOT_READ_LINE(sweep->root, TEXT("%s/name", folder), name);
    read_channels(sweep, find_device_chip(name), folder, id, id);
    if (first == sweep->list.count)
        return;

    struct sample *sample = &sweep->list.items[first].sample;
    sweep_read(sweep, TEXT("%s/power1_average", folder), 1000, sample, METRIC_POWER);
    if (!sample_get(sample, METRIC_POWER))
        sweep_read(sweep, TEXT("%s/power1_input", folder), 1000, sample, METRIC_POWER);
}

/* Even a sleeping GPU's "name" is left shut, so a chip is first judged by its device. */
static bool is_accelerators(struct sweep *sweep, const char *folder)
{
    char path[TEXT_SIZE];

    if (root_resolve(sweep->root, TEXT("%s/device", folder), path) < 0 &&
        root_resolve(sweep->root, folder, path) < 0)
        return false;
    DOC_FOREACH (device, doc_get(sweep->sampling->profile, "accelerators"))
        if (doc_get(device, "bus_id") && strstr(path, doc_string(device, "bus_id")))
            return true;
    return false;
}

void sweep_cpu_chips(struct sweep *sweep)
{
    cleanup(strv_clear) struct strv names = root_list_numbered(sweep->root, HWMON_FOLDER, "hwmon");
    bool has_accelerators = doc_length(doc_get(sweep->sampling->profile, "accelerators"));
    int seen[ELEMENTS(cpu_chips)] = { 0 };

    STRV_FOREACH (name, &names) {
        const char *folder = TEXT(HWMON_FOLDER "/%s", name);

        if (has_accelerators && is_accelerators(sweep, folder))
            continue;

        char chip_name[32] = "";
        ROOT_READ_LINE(sweep->root, TEXT("%s/name", folder), chip_name);
        FOREACH (chip, cpu_chips) {
            if (!streq(chip->chip, chip_name))
                continue;

            /* hwmon numbers depend on the order that modules load in, so they make poor ids. */
            const char *owner = TEXT("%s.%d", chip_name, seen[chip - cpu_chips]++);
            if (sweep_begin(sweep, owner, false))
                read_channels(sweep, chip, folder, owner, "");
        }
    }
}
