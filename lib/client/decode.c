#include "client/bus.h"

/* What the daemon sends as JSON, whatever its type: a newer one's values are not ours to drop. */
union basic {
    uint8_t y;
    int16_t n;
    uint16_t q;
    int32_t i;
    uint32_t u;
    int64_t x;
    uint64_t t;
    double d;
    const char *s;
};

static json_object *new_basic(char type, union basic value)
{
    switch (type) {
    case 'b':
        return json_object_new_boolean(value.i);
    case 'y':
        return json_object_new_int64(value.y);
    case 'n':
        return json_object_new_int64(value.n);
    case 'q':
        return json_object_new_int64(value.q);
    case 'i':
    case 'h':
        return json_object_new_int64(value.i);
    case 'u':
        return json_object_new_int64(value.u);
    case 'x':
        return json_object_new_int64(value.x);
    case 't':
        return value.t > INT64_MAX ? json_object_new_double((double)value.t)
                                   : json_object_new_int64(value.x);
    case 'd':
        return json_object_new_double(value.d);
    default:
        return doc_new_string(value.s);
    }
}

static int decode_basic(sd_bus_message *message, char type, json_object **ret_value)
{
    union basic value = { 0 };

    int r = sd.bus_message_read_basic(message, type, &value);
    if (r < 0)
        return r;
    *ret_value = new_basic(type, value);
    return *ret_value ? 0 : -ENOMEM;
}

/* An entry of a dictionary comes as a list of its key and its value. */
static int add_item(json_object *container, json_object *item)
{
    if (json_object_is_type(container, json_type_array))
        return doc_append(container, json_object_get(item));
    return doc_set(container, json_object_get_string(doc_at(item, 0)),
                   json_object_get(doc_at(item, 1)));
}

// NOLINTBEGIN(misc-no-recursion): D-Bus limits the depth of a message
static int decode_container(sd_bus_message *message, char type, const char *contents,
                            json_object **ret_value)
{
    cleanup(doc_freep) json_object *container =
        type == 'a' && *contents == '{' ? json_object_new_object() : json_object_new_array();

    int r = container ? sd.bus_message_enter_container(message, type, contents) : -ENOMEM;
    while (r >= 0 && (r = sd.bus_message_peek_type(message, NULL, NULL)) > 0) {
        cleanup(doc_freep) json_object *item = NULL;

        r = decode_value(message, &item) ?: add_item(container, item);
    }
    if (r < 0 || (r = sd.bus_message_exit_container(message)) < 0)
        return r;
    *ret_value = json_object_get(type == 'v' ? doc_at(container, 0) : container);
    return 0;
}

int decode_value(sd_bus_message *message, json_object **ret_value)
{
    const char *contents = NULL;
    char type;

    int r = sd.bus_message_peek_type(message, &type, &contents);
    if (r <= 0)
        return r ?: -EBADMSG;
    return contents ? decode_container(message, type, contents, ret_value)
                    : decode_basic(message, type, ret_value);
}
// NOLINTEND(misc-no-recursion)
