#include "device/hwmon.h"

static int64_t read_value(struct root *root, const char *prefix, const char *name)
{
    int64_t value = 0;

    if (name)
        root_read_int(root, TEXT("%s_%s", prefix, name), &value);
    return value;
}

/* Tctl is Tdie plus an offset for the fan, on the chips that have both. */
static bool has_tdie(struct root *root, const char *folder)
{
    return root_line_is(root, TEXT("%s/temp1_label", folder), "Tdie") ||
           root_line_is(root, TEXT("%s/temp2_label", folder), "Tdie");
}

bool hwmon_read_channels(struct sensor_reader *reader, const struct chip_limits *chip,
                         const char *folder)
{
    cleanup(strv_clear) struct strv files = root_list(reader->root, folder, "temp");
    struct root *root = reader->root;
    bool has_package = false;

    STRV_FOREACH (file, &files) {
        const char *prefix = TEXT("%s/%.*s", folder, (int)strcspn(file, "_"), file);
        char label[64];

        if (!endswith(file, "_input"))
            continue;
        if (ROOT_READ_LINE(root, TEXT("%s_label", prefix), label) < 0)
            TEXT_COPY(label, chip->chip ?: basename(prefix));
        if (streq(label, "Tctl") && has_tdie(root, folder))
            continue;
        has_package |= startswith(label, "Package id") != NULL;

        struct sensor *sensor =
            sensor_reader_add(reader, TEXT("%s/%s", reader->source, basename(prefix)), label);
        if (!sensor)
            continue;
        sensor->temp_mc = read_value(root, prefix, "input");
        thermal_limit_hot(&sensor->limits, read_value(root, prefix, chip->slows_down));
        thermal_limit_shutdown(&sensor->limits, read_value(root, prefix, chip->shuts_down));
    }
    return has_package;
}
