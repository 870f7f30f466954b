#include "cli/live/table.h"

#include <stdio.h>

#include "cli/live/words.h"
#include "cli/screen.h"
#include "util/number.h"

/* A row is an object with the "reading" or the "process" to print, and its "device". */
static int add_row(json_object *rows, const char *key, json_object *subject, json_object *device)
{
    json_object *row = json_object_new_object();

    return doc_append(rows, row) ?: doc_set(row, key, json_object_get(subject))
                                 ?: doc_set(row, "device", json_object_get(device));
}

static void cell(struct table *table, const char *text)
{
    table_cell(table, *text ? INK_PLAIN : INK_DIM, text);
}

static void device_row(struct table *table, json_object *row)
{
    json_object *reading = doc_get(row, "reading"), *device = doc_get(row, "device");

    cell(table, record_id(device));
    cell(table, PHRASE(words_number, reading, "busy_percent", "%"));
    cell(table, PHRASE(words_memory, reading, device));
    cell(table, PHRASE(words_heat, reading));
    cell(table, PHRASE(words_power, reading));
    cell(table, PHRASE(words_number, reading, "clock_mhz", " MHz"));
    cell(table, PHRASE(words_fan, reading));
    char *state = PHRASE(words_state, reading);
    if (doc_bool(reading, "claimed"))
        text_append(state, TEXT_SIZE, ", ", "claimed");
    table_cell(table, INK_WARNING, state);
    DOC_FOREACH (instance, doc_get(reading, "instances"))
        table_note(table, TEXT("instance %s: %s", PHRASE(words_number, instance, "index", ""),
                               PHRASE(words_memory, instance, instance)));
}

static void process_row(struct table *table, json_object *row)
{
    json_object *process = doc_get(row, "process");

    cell(table, record_id(doc_get(row, "device")));
    cell(table, PHRASE(words_number, process, "pid", ""));
    cell(table, PHRASE(words_number, process, "busy_percent", "%"));
    cell(table,
         doc_get(process, "mem_bytes") ? PHRASE(words_size, doc_int(process, "mem_bytes")) : "");
    cell(table, doc_string(process, "user"));
    cell(table, doc_string(process, "command"));
    cell(table, PHRASE(words_owner, process));
}

int readings_print(json_object *readings, json_object *devices)
{
    cleanup(doc_freep) json_object *rows = json_object_new_array();
    cleanup(doc_freep) json_object *processes = json_object_new_array();
    int r = 0;

    DOC_FOREACH (reading, readings) {
        json_object *device = records_match(devices, reading);

        keep_error(&r, add_row(rows, "reading", reading, device));
        DOC_FOREACH (process, doc_get(reading, "processes"))
            keep_error(&r, add_row(processes, "process", process, device));
    }
    if (r < 0 || !doc_length(rows))
        return r;
    table_print("ID BUSY MEMORY HEAT POWER CLOCK FAN STATE", rows, device_row);
    if (doc_length(processes)) {
        putchar('\n');
        table_print("DEVICE PID BUSY MEMORY USER COMMAND UNIT", processes, process_row);
    }
    if (any_processes_hidden(readings))
        screen_paragraph(INK_DIM, 0, "(" HIDDEN_PROCESSES ")");
    return 0;
}
