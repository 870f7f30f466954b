#include "probe/sensors/zones.h"

#include "host/host.h"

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

static void read_zone(struct sweep *sweep, const char *name)
{
    const char *folder = TEXT(THERMAL_FOLDER "/%s", name);
    char type[64];

    if (ROOT_READ_LINE(sweep->root, TEXT("%s/type", folder), type) < 0)
        TEXT_COPY(type, name);
    /* The same register as coretemp's package sensor, which also knows the limit. */
    if (streq(type, "x86_pkg_temp") && sweep->has_package_sensor)
        return;

    struct sensor *sensor = sweep_add(sweep, name, type, "");
    if (!sensor || never_moves(type))
        return;
    sweep_read(sweep, TEXT("%s/temp", folder), 1, &sensor->sample, METRIC_TEMP);

    /* Trips can change at run time, and are in no order. */
    cleanup(strv_clear) struct strv files = root_list(sweep->root, folder, "trip_point_");
    STRV_FOREACH (file, &files) {
        const char *number = file + strlen("trip_point_");

        if (endswith(file, "_type"))
            read_trip(sweep->root, folder, TEXT("%.*s", (int)strcspn(number, "_"), number), sensor);
    }
}

void sweep_zones(struct sweep *sweep)
{
    cleanup(strv_clear) struct strv names =
        root_list_numbered(sweep->root, THERMAL_FOLDER, "thermal_zone");

    STRV_FOREACH (name, &names)
        if (sweep_begin(sweep, name, false))
            read_zone(sweep, name);
}
