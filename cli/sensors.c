#include "cli/cli.h"
#include "cli/screen.h"

enum { BAR_CELLS = 16, ROOM_TEMPERATURE_MC = 20000 };

/* Empty at room temperature and full at the limit. */
static const char *bar(int64_t temperature, int64_t limit, char *buffer, size_t size)
{
    int64_t span = MAX(limit - ROOM_TEMPERATURE_MC, 1);
    int64_t filled = (temperature - ROOM_TEMPERATURE_MC) * BAR_CELLS / span;

    for (int64_t i = 0; i < BAR_CELLS; i++)
        text_append(buffer, size, "", i < filled ? "█" : "░");
    text_append(buffer, size, " ",
                TEXT("%s %s", FORMAT_CELSIUS(llabs(limit - temperature)),
                     temperature < limit ? "below" : "over"));
    return buffer;
}

static void row(struct table *table, json_object *sensor)
{
    int64_t temperature = doc_int(sensor, "temp_mc"), critical = doc_int(sensor, "critical_mc");
    int64_t limit = doc_int(sensor, "hot_mc") ?: doc_int(sensor, "assumed_hot_mc");
    const char *state = doc_string(sensor, "state");
    const char *remark = doc_bool(sensor, "throttling") ? ", throttling"
                         : doc_bool(sensor, "asleep")   ? ", asleep"
                                                        : "";
    char distance[128] = "";

    table_cell(table, INK_PLAIN, record_id(sensor));
    table_cell(table, INK_PLAIN, doc_string(sensor, "label"));
    table_cell(table, INK_PLAIN, temperature ? FORMAT_CELSIUS(temperature) : "");
    table_cell(table, ink_for_heat(state), TEXT("%s%s", state, remark));
    table_cell(table, INK_PLAIN,
               limit ? TEXT("%s%s", doc_get(sensor, "hot_mc") ? "" : "~", FORMAT_CELSIUS(limit))
                     : "");
    table_cell(table, INK_PLAIN, critical ? FORMAT_CELSIUS(critical) : "");
    table_cell(table, ink_for_heat(state),
               temperature && limit ? bar(temperature, limit, distance, sizeof distance) : "");
}

static int run(struct cli *cli)
{
    cleanup(doc_freep) json_object *sensors = NULL;

    int r = cli_get_sensors(cli, &sensors);
    if (r < 0)
        return cli_error(cli, r);
    if (cli->json)
        return cli_print_json(cli, sensors);
    if (doc_length(sensors))
        table_print("ID LABEL NOW STATE HOT CRITICAL DISTANCE", sensors, row);
    else
        cli_say("no sensors were found");
    return EXIT_SUCCESS;
}

const struct verb verb_sensors = { "sensors", run, .skip_windows = true };
