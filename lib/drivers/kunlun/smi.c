#include "drivers/kunlun/smi.h"

#include "util/child.h"
#include "util/number.h"
#include "util/pci_address.h"
#include "util/text.h"

enum { MOST_CELLS = 16 };

struct smi_parser {
    json_object *records;
    json_object *card; /* the last record */
    int row;           /* of that card, in the table */
    char driver[48];
    char runtime[48];
    char section[48]; /* in -q */
};

static int begin_card(struct smi_parser *parser, const char *bus_id)
{
    if (doc_length(parser->records) >= LIMIT_ACCELERATORS)
        return -E2BIG;

    json_object *card = json_object_new_object();
    int r = doc_set_string(card, "bus_id", bus_id);
    keep_error(&r, doc_set_known_string(card, "driver_version", parser->driver));
    keep_error(&r, doc_set_known_string(card, "runtime_version", parser->runtime));
    keep_error(&r, doc_append(parser->records, card));
    parser->card = r < 0 ? NULL : card;
    parser->row = 0;
    return r;
}

/* The whole number at the start of "98304MiB", "52 C" or "91.00 W", if `unit` follows it. */
static int64_t quantity(const char *text, const char *unit)
{
    int64_t number;

    text += strspn(text, " ");
    if (parse_int(TEXT("%.*s", (int)strspn(text, "0123456789"), text), &number) < 0)
        return 0;
    return number < INT32_MAX && startswith(text + strspn(text, "0123456789. "), unit) ? number : 0;
}

/* The total in "0MiB / 98304MiB" or "0 / 32768 MB". The older tool says MB and means MiB. */
static int64_t total_memory(const char *cell)
{
    const char *slash = strchr(cell, '/');

    return slash ? (quantity(slash + 1, "MiB") ?: quantity(slash + 1, "MB")) * MIB : 0;
}

static void take_version(const char *line, const char *label, char *version, size_t size)
{
    const char *start = strstr(line, label);

    if (!start)
        return;
    start += strlen(label);
    start += strspn(start, " :");
    if (*start >= '0' && *start <= '9')
        text_copy(version, size, TEXT("%.*s", (int)strcspn(start, " |\r"), start));
}

/* "0  P800 OAM   N/A": the name lies between the index and the persistence mode. */
static int take_name(json_object *card, char *cell)
{
    char *name = cell + strspn(cell, "0123456789"), *mode = strrchr(name, ' ');

    if (mode && text_has_word("N/A On Off", mode + 1))
        *mode = '\0';
    return doc_set_known_string(card, "name", text_trim(TEXT("%.100s", name)));
}

/* "N/A  35C  N/A  81W / 400W" */
static int take_readings(json_object *card, char *cell)
{
    int r = 0;

    for (const char *word; (word = text_next_word(&cell)) && !streq(word, "/");) {
        keep_error(&r, doc_set_known_int(card, "temp_mc", quantity(word, "C") * 1000));
        keep_error(&r, doc_set_known_int(card, "power_mw", quantity(word, "W") * 1000));
    }
    return r;
}

static int take_old_row(json_object *card, char **cells, size_t count)
{
    int r = doc_set_known_string(card, "name", TEXT("%.100s", cells[2]));

    /* L3 comes before memory, so the last such cell wins. */
    for (size_t i = 3; i < count; i++)
        keep_error(&r, doc_set_known_int(card, "mem_bytes", total_memory(cells[i])));
    return r;
}

static int take_table_row(struct smi_parser *parser, char *line)
{
    char *cells[MOST_CELLS], bus_id[32];
    size_t count = 0;

    for (char *cell; count < MOST_CELLS && (cell = strsep(&line, "|"));)
        cells[count++] = text_trim(cell);
    if (count < 3)
        return 0;

    if (bus_id_parse(TEXT("%.*s", (int)strcspn(cells[1], " "), cells[1]), bus_id))
        return begin_card(parser, bus_id)
                   ?: text_is_numbered(cells[0], "") ? take_old_row(parser->card, cells, count)
                                                     : take_name(parser->card, cells[0]);
    /* The third row looks the same, but is the L3 cache. */
    if (parser->card && ++parser->row == 1)
        return doc_set_known_int(parser->card, "mem_bytes", total_memory(cells[1]))
                   ?: take_readings(parser->card, cells[0]);
    return 0;
}

static int take_query_line(struct smi_parser *parser, char *line)
{
    char bus_id[32], *key, *value;

    if (startswith(line, "XPU ") && bus_id_parse(line + strlen("XPU "), bus_id))
        return begin_card(parser, bus_id);
    if (!text_split(line, ':', &key, &value)) {
        TEXT_COPY(parser->section, line);
        return 0;
    }
    if (!parser->card)
        return 0;
    if (streq(key, "Product Name"))
        return doc_set_known_string(parser->card, "name", TEXT("%.100s", value));
    if (streq(key, "Total") && streq(parser->section, "Memory Usage"))
        return doc_set_known_int(parser->card, "mem_bytes", quantity(value, "MiB") * MIB);
    if (streq(key, "XPU Current Temp"))
        return doc_set_known_int(parser->card, "temp_mc", quantity(value, "C") * 1000);
    if (streq(key, "Power Draw"))
        return doc_set_known_int(parser->card, "power_mw", quantity(value, "W") * 1000);
    return 0;
}

int xpu_smi_parse(char *text, json_object *records)
{
    struct smi_parser parser = { records };
    int r = 0;

    for (char *line; r == 0 && (line = text_next_line(&text));) {
        line = text_trim(line);
        take_version(line, "Driver Version", parser.driver, sizeof parser.driver);
        take_version(line, "XPU-RT Version", parser.runtime, sizeof parser.runtime);
        r = *line == '|' ? take_table_row(&parser, line + 1) : take_query_line(&parser, line);
    }
    return r;
}

static int run(uint64_t timeout_usec, const char *const *argv, json_object *records)
{
    cleanup(child_result_clear) struct child_result result = { 0 };

    int r = child_run(&(struct child_request){ argv, .timeout_usec = timeout_usec }, &result);
    if (r < 0)
        return r;
    r = xpu_smi_parse(result.output, records);
    return r == 0 && !doc_length(records) ? -EPROTO : r;
}

int xpu_smi_run(uint64_t timeout_usec, json_object *records)
{
    /* The second name is also the way past Intel's tool, where that comes first in PATH. */
    static const char *const commands[][3] = { { "xpu-smi" }, { "xpu_smi" }, { "xpu-smi", "-q" } };
    int r = 0;

    FOREACH (command, commands) {
        r = run(timeout_usec, *command, records);
        /* With a closed folder in PATH, a missing program is EACCES. */
        if (r != -ENOENT && r != -EACCES && r != -EPROTO)
            break;
    }
    return r;
}
