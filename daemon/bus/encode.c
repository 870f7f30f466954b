#include "daemon/bus/encode.h"

static const char *const signatures[] = {
    [KEY_STRING] = "s",   [KEY_INT] = "x",   [KEY_SIZE] = "x",         [KEY_BOOL] = "b",
    [KEY_STRINGS] = "as", [KEY_INTS] = "ax", [KEY_RECORDS] = "aa{sv}", [KEY_COUNTS] = "a{sx}",
};

int encode_strings(sd_bus_message *message, json_object *list)
{
    int r = sd_bus_message_open_container(message, 'a', "s");

    DOC_FOREACH (item, list)
        r = r < 0 ? r : sd_bus_message_append_basic(message, 's', json_object_get_string(item));
    return r < 0 ? r : sd_bus_message_close_container(message);
}

static int encode_ints(sd_bus_message *message, json_object *list)
{
    void *space;

    int r =
        sd_bus_message_append_array_space(message, 'x', doc_length(list) * sizeof(int64_t), &space);
    if (r >= 0)
        DOC_FOREACH (item, list)
            ((int64_t *)space)[item_index] = json_object_get_int64(item);
    return r;
}

static int encode_counts(sd_bus_message *message, json_object *counts)
{
    int r = sd_bus_message_open_container(message, 'a', "{sx}");

    json_object_object_foreach (counts, name, count)
        r = r < 0 ? r : sd_bus_message_append(message, "{sx}", name, json_object_get_int64(count));
    return r < 0 ? r : sd_bus_message_close_container(message);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the key tables
static int encode_value(sd_bus_message *message, const struct key *key, json_object *value)
{
    switch (key->type) {
    case KEY_STRING:
        return sd_bus_message_append_basic(message, 's', json_object_get_string(value));
    case KEY_BOOL:
        return sd_bus_message_append_basic(message, 'b', &(int){ json_object_get_boolean(value) });
    case KEY_STRINGS:
        return encode_strings(message, value);
    case KEY_INTS:
        return encode_ints(message, value);
    case KEY_COUNTS:
        return encode_counts(message, value);
    case KEY_RECORDS:
        return encode_records(message, key->members, value);
    default:
        return sd_bus_message_append_basic(message, 'x',
                                           &(int64_t){ json_object_get_int64(value) });
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
int encode_record(sd_bus_message *message, const struct key *table, json_object *record)
{
    int r = sd_bus_message_open_container(message, 'a', "{sv}");

    for (const struct key *key = table; r >= 0 && key->name; key++) {
        json_object *value = doc_get(record, key->name);

        if (value && (r = sd_bus_message_open_container(message, 'e', "sv")) >= 0 &&
            (r = sd_bus_message_append_basic(message, 's', key->name)) >= 0 &&
            (r = sd_bus_message_open_container(message, 'v', signatures[key->type])) >= 0 &&
            (r = encode_value(message, key, value)) >= 0 &&
            (r = sd_bus_message_close_container(message)) >= 0)
            r = sd_bus_message_close_container(message);
    }
    return r < 0 ? r : sd_bus_message_close_container(message);
}

// NOLINTNEXTLINE(misc-no-recursion)
int encode_records(sd_bus_message *message, const struct key *table, json_object *list)
{
    int r = sd_bus_message_open_container(message, 'a', "a{sv}");

    DOC_FOREACH (record, list)
        r = r < 0 ? r : encode_record(message, table, record);
    return r < 0 ? r : sd_bus_message_close_container(message);
}
