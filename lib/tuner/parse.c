/* From the rows of a file to rules. A row is understood whole, or it is skipped. */
#include <limits.h>

#include "tuner/fields.h"
#include "tuner/rules.h"
#include "tuner/values.h"
#include "util/text.h"

enum column {
    COLLECTIVE,
    MIN_BYTES,
    MAX_BYTES,
    ALGORITHM,
    PROTOCOL,
    CHANNELS,
    NODES,
    RANKS,
    PIPE_OPS,
    REG_BUFF,
    N_COLUMNS,
    N_REQUIRED = PIPE_OPS,
};

enum { ABSENT = MOST_FIELDS, LEAST_KNOWN_HEADINGS = 3 };

/* In their usual order. Headings are compared as value_squeeze leaves them. */
static const struct {
    const char *name;
    const char *headings;
} columns[] = {
    { "collective", "collective collectivetype coll colltype" },
    { "min_bytes", "minbytes minsize min" },
    { "max_bytes", "maxbytes maxsize max" },
    { "algorithm", "algorithm algo" },
    { "protocol", "protocol proto" },
    { "channels", "channels nchannels numchannels" },
    { "nodes", "nodes nnodes numnodes" },
    { "ranks", "ranks nranks numranks" },
    { "pipe_ops", "pipeops npipeops numpipeops" },
    { "reg_buff", "regbuff" },
};

#define REMARK_HEADINGS "comment comments note notes description name id index"

/* Which field holds each column. */
struct column_layout {
    size_t places[N_COLUMNS];
    size_t width;
    int bad_header; /* the line of one that could not be followed, or 0 */
};

static struct column_layout usual_layout(void)
{
    struct column_layout layout = { .width = N_COLUMNS };

    for (size_t column = 0; column < N_COLUMNS; column++)
        layout.places[column] = column;
    return layout;
}

static size_t column_headed(const char *heading)
{
    const char *word = SQUEEZE(heading);
    size_t column = 0;

    while (column < N_COLUMNS && !text_has_word(columns[column].headings, word))
        column++;
    return column;
}

static bool is_header(const struct fields *fields)
{
    size_t known = 0;

    for (size_t i = 0; i < MIN(fields->count, (size_t)MOST_FIELDS); i++) {
        if (text_is_numbered(fields->items[i], ""))
            return false;
        known += column_headed(fields->items[i]) < N_COLUMNS;
    }
    return known >= LEAST_KNOWN_HEADINGS;
}

static bool is_in_usual_order(const struct column_layout *layout)
{
    for (size_t column = 0; column < N_COLUMNS; column++)
        if (layout->places[column] != ABSENT && layout->places[column] != column)
            return false;
    return true;
}

/* The optional column that an unknown heading may be meant for, or N_COLUMNS. */
static size_t column_resembled(const char *heading)
{
    const char *word = SQUEEZE(heading);

    return strstr(word, "pipe") || endswith(word, "ops")    ? PIPE_OPS
           : startswith(word, "reg") || strstr(word, "buf") ? REG_BUFF
                                                            : N_COLUMNS;
}

static bool lacks_a_required_column(const struct column_layout *layout)
{
    for (size_t column = 0; column < N_REQUIRED; column++)
        if (layout->places[column] == ABSENT)
            return true;
    return false;
}

/* One that is like no column is a remark, such as a measured bandwidth. To ignore any other could
 * widen every rule. */
static int place_unknown_headings(const struct fields *fields, struct column_layout *layout,
                                  struct error *error)
{
    for (size_t i = 0; i < fields->count; i++) {
        const char *heading = fields->items[i];

        if (column_headed(heading) < N_COLUMNS || text_has_word(REMARK_HEADINGS, SQUEEZE(heading)))
            continue;
        size_t like = column_resembled(heading);

        if (is_in_usual_order(layout) && i < N_COLUMNS && layout->places[i] == ABSENT &&
            (i < N_REQUIRED || i == like || !*heading))
            layout->places[i] = i;
        else if ((like < N_COLUMNS && layout->places[like] == ABSENT) ||
                 (*heading && lacks_a_required_column(layout)))
            return error_set(error, -EINVAL, "the header has an unknown column \"%.40s\"", heading);
    }
    return 0;
}

static int read_header(const struct fields *fields, struct error *error,
                       struct column_layout *ret_layout)
{
    struct column_layout layout = { .width = fields->count };

    if (fields->count > MOST_FIELDS)
        return error_set(error, -EINVAL, "the header has more than %d columns", MOST_FIELDS);
    FOREACH (place, layout.places)
        *place = ABSENT;
    for (size_t i = 0; i < fields->count; i++) {
        size_t column = column_headed(fields->items[i]);

        if (column == N_COLUMNS)
            continue;
        if (layout.places[column] != ABSENT)
            return error_set(error, -EINVAL, "the header names %s twice", columns[column].name);
        layout.places[column] = i;
    }

    int r = place_unknown_headings(fields, &layout, error);
    if (r < 0)
        return r;

    /* Rows may have the optional columns although their header stops short of them. */
    while (layout.width < N_COLUMNS && layout.places[layout.width - 1] != ABSENT &&
           is_in_usual_order(&layout)) {
        layout.places[layout.width] = layout.width;
        layout.width++;
    }
    for (size_t column = 0; column < N_REQUIRED; column++)
        if (layout.places[column] == ABSENT)
            return error_set(error, -EINVAL, "the header has no column %s", columns[column].name);
    *ret_layout = layout;
    return 0;
}

static int read_value(enum column column, const char *text, struct error *error, struct rule *rule)
{
    const char *name = columns[column].name;

    switch (column) {
    case COLLECTIVE:
        return value_name(name, text, collective_names, error, &rule->collective);
    case MIN_BYTES:
        return value_is_any(text) ? 0 : value_size(name, text, error, &rule->min_bytes);
    case MAX_BYTES:
        return value_is_any(text) ? 0 : value_size(name, text, error, &rule->max_bytes);
    case ALGORITHM:
        return value_name(name, text, algorithm_names, error, &rule->algorithm);
    case PROTOCOL:
        return value_name(name, text, protocol_names, error, &rule->protocol);
    case CHANNELS:
        return value_count(name, text, MOST_CHANNELS_RCCL, error, &rule->channels);
    case NODES:
        return value_count(name, text, INT_MAX, error, &rule->nodes);
    case RANKS:
        return value_count(name, text, INT_MAX, error, &rule->ranks);
    case PIPE_OPS:
        return value_count(name, text, INT_MAX, error, &rule->pipe_ops);
    default:
        return value_count(name, text, 1, error, &rule->reg_buff);
    }
}

static int read_rule(const struct fields *fields, const struct column_layout *layout,
                     struct error *error, struct rule *ret_rule)
{
    struct rule rule = { .max_bytes = UINT64_MAX, .pipe_ops = ANY, .reg_buff = ANY };

    if (layout->bad_header)
        return error_set(error, -EINVAL, "it is under the bad header on line %d",
                         layout->bad_header);
    if (fields->open_quote)
        return error_set(error, -EINVAL, "a quote is not closed");
    if (fields->count == 1)
        return error_set(error, -EINVAL,
                         "\"%.40s\" has no commas, semicolons or tabs; a comment starts with #",
                         fields->items[0]);
    if (fields->count < N_REQUIRED || fields->count > layout->width)
        return error_set(error, -EINVAL, "it has %zu columns, and a rule has %d to %zu",
                         fields->count, N_REQUIRED, layout->width);

    for (enum column column = 0; column < N_COLUMNS; column++) {
        size_t place = layout->places[column];
        const char *text = place < fields->count ? fields->items[place] : "";

        if (!*text && column < N_REQUIRED)
            return error_set(error, -EINVAL, "%s is empty", columns[column].name);
        if (*text && read_value(column, text, error, &rule) < 0)
            return -EINVAL;
    }

    /* To NCCL, 0 channels means its own choice. */
    rule.channels = rule.channels ?: ANY;
    *ret_rule = rule;
    return 0;
}

/* -EINVAL for a bad row. */
static int read_line(char *line, int number, struct column_layout *layout, struct error *error,
                     struct rules *rules)
{
    struct fields fields;
    struct rule rule;

    fields_split(line, &fields);
    /* Excel's "sep=;" is cut at its own separator. */
    if (!fields.count || (fields.count == 1 && streq(fields.items[0], "sep=")))
        return 0;
    if (is_header(&fields)) {
        layout->bad_header = number;
        return read_header(&fields, error, layout);
    }

    if (read_rule(&fields, layout, error, &rule) < 0)
        return -EINVAL;
    if (array_grow(&rules->items, rules->count, sizeof rule) < 0)
        return -ENOMEM;
    rule.line = number;
    rules->items[rules->count++] = rule;
    return 0;
}

int rules_parse(const char *data, size_t size, rules_complaint *complain, void *userdata,
                struct rules *ret_rules)
{
    cleanup(rules_clear) struct rules rules = { 0 };
    cleanup(freep) char *text = NULL;
    struct column_layout layout = usual_layout();
    struct error error = { 0 };

    int r = text_decode(data, size, &text);
    if (r < 0)
        return r;

    char *cursor = text, *line;
    for (int number = 1; (line = text_next_line(&cursor)); number++) {
        r = read_line(line, number, &layout, &error, &rules);
        if (r == -ENOMEM)
            return r;
        rules.n_skipped += r < 0;
        if (r < 0 && complain)
            complain(userdata, number, error.message);
    }

    *ret_rules = rules;
    rules.items = NULL;
    return 0;
}
