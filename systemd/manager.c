#include "systemd/manager.h"

#include <stdio.h>

#include "util/text.h"

#define SYSTEMD "org.freedesktop.systemd1"
#define MANAGER SYSTEMD, "/org/freedesktop/systemd1", SYSTEMD ".Manager"
#define UNITS "/org/freedesktop/systemd1/unit"
#define UNIT SYSTEMD ".Unit"
#define SERVICE SYSTEMD ".Service"

/* As systemctl does, and not through a bus: many users have none, and the system's may restart. */
int manager_connect(const char *runtime_folder, sd_bus **ret_bus)
{
    cleanup(sd_bus_unrefp) sd_bus *bus = NULL;

    int r = sd_bus_new(&bus);
    if (r < 0 ||
        (r = sd_bus_set_address(bus, TEXT("unix:path=%s/systemd/private", runtime_folder))) < 0 ||
        (r = sd_bus_start(bus)) < 0)
        return r;
    *ret_bus = steal(bus);
    return 0;
}

static bool is_up(const char *state, const char *job)
{
    return text_has_word("start restart", job) ||
           (text_has_word("active activating reloading", state) && !streq(job, "stop"));
}

int manager_list_up(sd_bus *bus, const char *pattern, struct strv *ret_units)
{
    cleanup(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    cleanup(strv_clear) struct strv units = { 0 };
    const char *unit, *state, *job;

    int r = sd_bus_call_method(bus, MANAGER, "ListUnitsByPatterns", NULL, &reply, "asas", 0, 1,
                               pattern);
    if (r < 0 || (r = sd_bus_message_enter_container(reply, 'a', "(ssssssouso)")) < 0)
        return r;
    while ((r = sd_bus_message_read(reply, "(ssssssouso)", &unit, NULL, NULL, &state, NULL, NULL,
                                    NULL, NULL, &job, NULL)) > 0)
        if (is_up(state, job) && strv_add(&units, unit) < 0)
            return -ENOMEM;
    if (r < 0)
        return r;
    *ret_units = units;
    units = (struct strv){ 0 };
    return 0;
}

static int queue_job(sd_bus *bus, const char *method, const char *unit)
{
    cleanup(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;

    int r = sd_bus_call_method(bus, MANAGER, method, &error, NULL, "ss", unit, "replace");
    if (r >= 0)
        return 0;
    if (r == -ETIMEDOUT || r == -ENOMEM || sd_bus_is_open(bus) <= 0)
        return r;
    fprintf(stderr, "hwprobe-gates: %s: %s\n", unit, error.message ?: strerror(-r));
    return 0;
}

int manager_start(sd_bus *bus, const char *unit)
{
    return queue_job(bus, "StartUnit", unit);
}

int manager_stop(sd_bus *bus, const char *unit)
{
    return queue_job(bus, "StopUnit", unit);
}

/* `interface` is UNIT or SERVICE. */
static int get_property(sd_bus *bus, const char *unit, const char *interface, const char *property,
                        const char *type, sd_bus_message **ret_reply)
{
    cleanup(freep) char *path = NULL;

    int r = sd_bus_path_encode(UNITS, unit, &path);
    if (r >= 0)
        r = sd_bus_get_property(bus, SYSTEMD, path, interface, property, NULL, ret_reply, type);
    return MIN(r, 0);
}

static int get_number(sd_bus *bus, const char *unit, const char *property, const char *type,
                      void *ret_number)
{
    cleanup(sd_bus_message_unrefp) sd_bus_message *reply = NULL;

    int r = get_property(bus, unit, UNIT, property, type, &reply)
                ?: sd_bus_message_read(reply, type, ret_number);
    return MIN(r, 0);
}

static int property_is(sd_bus *bus, const char *unit, const char *interface, const char *property,
                       const char *wanted)
{
    cleanup(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    const char *value = NULL;

    int r = get_property(bus, unit, interface, property, "s", &reply)
                ?: sd_bus_message_read(reply, "s", &value);
    return r < 0 ? r : streq(value, wanted);
}

/* Returns the first failure of `visit`, or else the most that it returned. */
static int visit_wanted(sd_bus *bus, const char *unit, uint64_t usec,
                        int (*visit)(sd_bus *bus, const char *unit, uint64_t usec))
{
    cleanup(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    const char *wanted;
    int most = 0;

    int r = get_property(bus, unit, UNIT, "Wants", "as", &reply)
                ?: sd_bus_message_enter_container(reply, 'a', "s");
    while (r >= 0 && (r = sd_bus_message_read(reply, "s", &wanted)) > 0) {
        r = visit(bus, wanted, usec);
        most = MAX(most, r);
    }
    return r < 0 ? r : most;
}

/* It has run if it is active now, as the daemon is, or has started since, however it has ended. */
static int start_unless_run_since(sd_bus *bus, const char *unit, uint64_t since)
{
    uint64_t started = 0, ended = 0;

    int r = get_number(bus, unit, "InactiveExitTimestampMonotonic", "t", &started)
                ?: get_number(bus, unit, "InactiveEnterTimestampMonotonic", "t", &ended);
    return r < 0 || started > ended || MAX(started, ended) >= since ? r : manager_start(bus, unit);
}

int manager_start_newly_wanted(sd_bus *bus, const char *unit)
{
    uint64_t since = 0;

    int r = get_number(bus, unit, "ActiveEnterTimestampMonotonic", "t", &since);
    /* One that has yet to start will bring them along. */
    return r < 0 || since == 0 ? r : visit_wanted(bus, unit, since, start_unless_run_since);
}

/* Each start tests the Condition...= lines, so their time is that of the last start. */
static int start_if_skipped_before(sd_bus *bus, const char *unit, uint64_t usec)
{
    uint64_t tested = 0;
    int held = false;

    int r = get_number(bus, unit, "ConditionTimestampMonotonic", "t", &tested)
                ?: get_number(bus, unit, "ConditionResult", "b", &held);
    if (r < 0 || !tested || tested >= usec)
        return r;
    if (!held)
        return manager_start(bus, unit);
    if (!endswith(unit, ".service"))
        return 0;

    /* An ExecCondition= that runs now may have read the old facts. */
    if ((r = property_is(bus, unit, UNIT, "SubState", "condition")) != 0 ||
        (r = property_is(bus, unit, SERVICE, "Result", "exec-condition")) <= 0)
        return r;
    return manager_start(bus, unit);
}

int manager_start_skipped(sd_bus *bus, const char *unit, uint64_t usec)
{
    return visit_wanted(bus, unit, usec, start_if_skipped_before);
}
