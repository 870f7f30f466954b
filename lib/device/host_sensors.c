#include "device/host_sensors.h"

#include "device/hwmon.h"
#include "host/cpu.h"
#include "host/host.h"

#define HWMON_FOLDER "/sys/class/hwmon"

static const struct chip_limits cpu_chips[] = {
    { "coretemp", "crit" }, /* TjMax, where it throttles; "max" is only for the fan */
    { "k10temp", "crit" },  /* Zen has none, and "max" is a made-up 70 degrees */
    { "zenpower" },
};

/* Even a sleeping GPU's "name" is left shut, so a chip is first judged by its device. */
static bool is_below_any(struct root *root, const char *folder, const struct strv *bus_ids)
{
    char path[TEXT_SIZE];

    if (!bus_ids->count || (root_resolve(root, TEXT("%s/device", folder), path) < 0 &&
                            root_resolve(root, folder, path) < 0))
        return false;
    STRV_FOREACH (bus_id, bus_ids)
        if (strstr(path, bus_id))
            return true;
    return false;
}

/* Returns whether one of them has a sensor for a whole package. */
static bool read_cpu_chips(struct sensor_reader *reader, const struct strv *bus_ids)
{
    cleanup(strv_clear) struct strv names = root_list_numbered(reader->root, HWMON_FOLDER, "hwmon");
    int seen[ELEMENTS(cpu_chips)] = { 0 };
    bool has_package = false;

    STRV_FOREACH (name, &names) {
        const char *folder = TEXT(HWMON_FOLDER "/%s", name);
        char chip_name[32] = "";

        if (!is_below_any(reader->root, folder, bus_ids))
            ROOT_READ_LINE(reader->root, TEXT("%s/name", folder), chip_name);

        /* hwmon numbers depend on the order that modules load in, so they make poor ids. */
        FOREACH (chip, cpu_chips)
            if (streq(chip->chip, chip_name) &&
                sensor_reader_begin(reader, TEXT("%s.%d", chip_name, seen[chip - cpu_chips]++)))
                has_package |= hwmon_read_channels(reader, chip, folder);
    }
    return has_package;
}

/* A fan, or a notice such as Jetson's that the case is hot to the touch. */
static bool slows_nothing(const char *cooler)
{
    return strcasestr(cooler, "fan") || strstr(cooler, "hot-surface");
}

/* With nothing bound to a trip, it is the hardware that throttles there. */
static bool trip_slows(struct root *root, const char *zone, const char *number)
{
    cleanup(strv_clear) struct strv files = root_list(root, zone, "cdev");
    bool is_bound = false;

    STRV_FOREACH (file, &files) {
        char cooler[64] = "";

        if (!endswith(file, "_trip_point") ||
            !root_line_is(root, TEXT("%s/%s", zone, file), number))
            continue;
        is_bound = true;
        ROOT_READ_LINE(root, TEXT("%s/%.*s/type", zone, (int)strcspn(file, "_"), file), cooler);
        if (!slows_nothing(cooler))
            return true;
    }
    return !is_bound;
}

/* ACPI's "hot" asks for the machine to be put to sleep. A device tree's is only a notice. */
static bool hot_is_a_notice(struct root *root, const struct sensor *sensor)
{
    /* The name that the binding prescribes tells where a container hides the tree. */
    return endswith(sensor->label, "-thermal") ||
           root_exists(root, "/sys/firmware/devicetree/base");
}

static void read_trip(struct root *root, const char *zone, const char *number,
                      struct sensor *sensor)
{
    const char *trip = TEXT("%s/trip_point_%s", zone, number);
    struct thermal_limits *limits = &sensor->limits;
    int64_t millidegrees, hysteresis = 0;
    char type[16];

    /* An "active" trip only starts a fan. */
    if (ROOT_READ_LINE(root, TEXT("%s_type", trip), type) < 0 || streq(type, "active") ||
        root_read_int(root, TEXT("%s_temp", trip), &millidegrees) < 0 || millidegrees <= 0)
        return;

    if (streq(type, "hot") && !hot_is_a_notice(root, sensor))
        thermal_limit_critical(limits, millidegrees);
    else if (streq(type, "critical"))
        thermal_limit_shutdown(limits, millidegrees);
    if (!streq(type, "passive") || !trip_slows(root, zone, number))
        return;

    thermal_limit_hot(limits, millidegrees);
    if (limits->hot == millidegrees && root_read_int(root, TEXT("%s_hyst", trip), &hysteresis) == 0)
        limits->hysteresis = hysteresis;
}

/* INT3400 is a policy device that always says 20 degrees, and a Jetson's PMIC says 100 or 50. */
static bool never_moves(const char *type)
{
    return startswith(type, "INT3400") || streq(type, "PMIC-Die");
}

static void read_zone(struct sensor_reader *reader, const char *name, bool has_package_sensor)
{
    const char *folder = TEXT(THERMAL_FOLDER "/%s", name);
    char type[64];

    if (ROOT_READ_LINE(reader->root, TEXT("%s/type", folder), type) < 0)
        TEXT_COPY(type, name);

    /* The same register as coretemp's package sensor, which also knows the limit. */
    if (streq(type, "x86_pkg_temp") && has_package_sensor)
        return;

    struct sensor *sensor = sensor_reader_add(reader, name, type);
    if (!sensor || never_moves(type))
        return;
    root_read_int(reader->root, TEXT("%s/temp", folder), &sensor->temp_mc);

    /* Trips can change at run time, and are in no order. */
    cleanup(strv_clear) struct strv files = root_list(reader->root, folder, "trip_point_");
    STRV_FOREACH (file, &files) {
        const char *number = file + strlen("trip_point_");

        if (endswith(file, "_type"))
            read_trip(reader->root, folder, TEXT("%.*s", (int)strcspn(number, "_"), number),
                      sensor);
    }
}

/* Counts of how often each CPU has been throttled for heat. Only a rise says "now". */
static void read_cpu_throttling(struct sensor_reader *reader, const struct cpuset *online)
{
    static const char *const files[] = { "core_throttle_count", "package_throttle_count" };
    int64_t count;

    if (!root_exists(reader->root,
                     TEXT(CPU_FOLDER "/cpu%d/thermal_throttle", cpuset_next(online, 0))) ||
        !sensor_reader_begin(reader, "cpu-throttle"))
        return;

    struct sensor *sensor = sensor_reader_add(reader, "cpu-throttle", "CPU throttling");
    if (!sensor)
        return;

    /* A package's count repeats on each of its CPUs, so the sum means nothing, except by rising. */
    CPUSET_FOREACH (cpu, online) {
        FOREACH (file, files) {
            if (root_read_int(reader->root,
                              TEXT(CPU_FOLDER "/cpu%d/thermal_throttle/%s", cpu, *file),
                              &count) < 0)
                continue;
            sensor->throttle_count += MIN(MAX(count, 0), INT64_MAX / 4 / LIMIT_CPUS);
            sensor->throttle_files++;
        }
    }
}

void host_sensors_read(struct sensor_reader *reader, const struct strv *bus_ids,
                       const struct cpuset *online)
{
    cleanup(strv_clear) struct strv zones =
        root_list_numbered(reader->root, THERMAL_FOLDER, "thermal_zone");
    bool has_package_sensor = read_cpu_chips(reader, bus_ids);

    STRV_FOREACH (zone, &zones)
        if (sensor_reader_begin(reader, zone))
            read_zone(reader, zone, has_package_sensor);
    read_cpu_throttling(reader, online);
}
