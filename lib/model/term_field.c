#include "model/term_field.h"

#include "model/classify.h"
#include "model/keys.h"
#include "model/metrics.h"
#include "model/tags_built_in.h"
#include "model/thermal.h"
#include "model/vocabulary.h"

static const struct {
    const char *key;
    const char *names;
} closed_sets[] = {
    { "hardware_class", CLASS_NAMES },
    { "arch", ARCH_NAMES },
    { "host_os", HOST_OS_NAMES },
    { "accelerator", MAIN_DEVICE_NAMES },
    { "thermal_state", THERMAL_STATE_NAMES },
    { "power_supply", "ac battery" },
    { "health", "ok degraded failed" },
    { "vendor", VENDOR_NAMES " unknown" },
    { "kind", KIND_NAMES },
    { "throttled", "power thermal current hardware setting" },
    { "dtypes", "fp64 fp32 tf32 fp16 bf16 fp8 fp4 int8 int4" },
};

const char *version_parse(const char *text, int64_t ret_parts[VERSION_PARTS])
{
    const char *rest = NULL;

    memset(ret_parts, 0, VERSION_PARTS * sizeof *ret_parts);
    for (size_t i = 0; i < VERSION_PARTS && *text >= '0' && *text <= '9'; i++) {
        char *end;

        ret_parts[i] = strtoll(text, &end, 10);
        rest = end;
        text = *end == '.' ? end + 1 : "";
    }
    return rest;
}

static struct value read_key(const struct field *field, json_object *record)
{
    json_object *member = doc_get(record, field->key);
    struct value value = { .known = true, .text = "" };

    if (json_object_is_type(member, json_type_string))
        value.text = json_object_get_string(member);
    switch (field->type) {
    case FIELD_NUMBER:
    case FIELD_SIZE:
        value.known = json_object_is_type(member, json_type_int);
        value.parts[0] = value.known ? json_object_get_int64(member) : 0;
        break;
    case FIELD_VERSION:
        value.known = version_parse(value.text, value.parts);
        break;
    case FIELD_HEAT:
        value.parts[0] = MAX(thermal_state_parse(value.text), THERMAL_UNKNOWN);
        break;
    case FIELD_BOOL:
        value.parts[0] = doc_bool(record, field->key);
        break;
    case FIELD_MEMBER:
        value.known = member;
        value.list = member;
        break;
    case FIELD_TEXT:
        break;
    }
    return value;
}

static struct value read_profile(const struct field *field, const struct subject *subject)
{
    struct value value = read_key(field, subject->profile);

    /* A profile always has its sizes, and gives an unknown one as 0. */
    value.known &= field->type != FIELD_SIZE || value.parts[0] > 0;
    return value;
}

/* The caller's check adds these keys where a cgroup allows less than the machine has. */
static struct value read_allowed(const struct field *field, const struct subject *subject)
{
    int64_t allowed = doc_int(subject->profile,
                              field->type == FIELD_SIZE ? "allowed_ram_bytes" : "allowed_cores");

    return allowed > 0 ? (struct value){ true, { allowed } } : read_profile(field, subject);
}

static struct value read_device(const struct field *field, const struct subject *subject)
{
    return read_key(field, subject->device);
}

/* Work wakes a device, so one that sleeps has none. An idle one may have been given some. */
static struct value read_busy(const struct field *field, const struct subject *subject)
{
    struct value value = read_key(field, subject->reading);

    value.known |= doc_bool(subject->reading, "asleep");
    return value;
}

static struct value read_reading(const struct field *field, const struct subject *subject)
{
    return read_key(field, subject->reading);
}

static struct value count_usable(const struct field *field, const struct subject *subject)
{
    const char *kind = streq(field->key, "gpus") ? "gpu" : "npu";

    return (struct value){ true, { tags_count_usable(subject->profile, kind) } };
}

static struct value read_memory(const struct field *field, const struct subject *subject)
{
    int64_t bytes = accelerator_memory(subject->device);

    return (struct value){ bytes > 0, { bytes } };
}

/* Sleep says nothing of RAM, which others go on using. */
static struct value read_free(const struct field *field, const struct subject *subject)
{
    struct value value = read_key(field, subject->reading);
    bool is_empty =
        doc_bool(subject->reading, "asleep") && !doc_is(subject->device, "mem_kind", "shared");

    return !value.known && is_empty ? read_memory(field, subject) : value;
}

static struct value read_capability(const struct field *field, const struct subject *subject)
{
    struct value value = { 0 };

    value.known = accelerator_capability(subject->device, value.parts);
    return value;
}

/* The main device's facts are the profile's own keys, which a file may have and list no device. */
static struct value read_gpu_key(const struct field *field, const struct subject *subject)
{
    struct value of_main = read_profile(field, subject);
    struct field own = { .key = field->device_field, .type = field->type };

    if (subject->is_main &&
        (of_main.parts[0] || *of_main.text || !doc_get(subject->device, own.key)))
        return of_main;
    return read_key(&own, subject->device);
}

static struct value read_gpu_memory(const struct field *field, const struct subject *subject)
{
    struct value of_main = read_profile(field, subject);

    if (subject->is_main && of_main.known && !doc_int(subject->device, "partition_mem_bytes"))
        return of_main;
    return read_memory(field, subject);
}

static struct value read_gpu_capability(const struct field *field, const struct subject *subject)
{
    json_object *pair = doc_get(subject->profile, field->key);

    if (!subject->is_main || !doc_length(pair))
        return read_capability(field, subject);
    return (struct value){
        true, { json_object_get_int64(doc_at(pair, 0)), json_object_get_int64(doc_at(pair, 1)) }
    };
}

/* Short names, and keys that are not read as the key tables alone would have it. */
static const struct field machine_fields[] = {
    { "class", "hardware_class", FIELD_TEXT, .read = read_profile },
    { "ram", "ram_total_bytes", FIELD_SIZE, .read = read_allowed },
    { "cores", "n_physical", FIELD_NUMBER, .read = read_allowed },
    { "thermal", "thermal_state", FIELD_HEAT, NEEDS_HEAT, read_profile },
    { "gpus", "gpus", FIELD_NUMBER, .read = count_usable },
    { "npus", "npus", FIELD_NUMBER, .read = count_usable },
    { "gpu_mem", "gpu_mem_bytes", FIELD_SIZE, .read = read_gpu_memory, .device_field = "mem" },
    { "gpu_name", "gpu_name", FIELD_TEXT, .read = read_gpu_key, .device_field = "name" },
    { "gpu_sm_count", "gpu_sm_count", FIELD_NUMBER, .read = read_gpu_key,
      .device_field = "compute_units" },
    { "gpu_capability", "gpu_capability", FIELD_VERSION, .read = read_gpu_capability,
      .device_field = "capability" },
    { 0 },
};

static const struct field device_fields[] = {
    { "mem", "mem", FIELD_SIZE, .read = read_memory },
    { "gpu_mem", "gpu_mem", FIELD_SIZE, .read = read_memory },
    { "capability", "capability", FIELD_VERSION, .read = read_capability },
    { "dtype", "dtypes", FIELD_MEMBER, .read = read_device },
    { "free", "mem_free_bytes", FIELD_SIZE, NEEDS_READINGS | NEEDS_UNANNOUNCED, read_free },
    { "busy", "busy_percent", FIELD_NUMBER, NEEDS_READINGS | NEEDS_UNANNOUNCED, read_busy },
    { 0 },
};

static const struct field *fields_of(enum subject_kind kind)
{
    return kind == OF_MACHINE ? machine_fields : device_fields;
}

static const struct key *keys_of(enum subject_kind kind)
{
    return kind == OF_MACHINE ? profile_keys : accelerator_keys;
}

static const enum field_type field_types[] = {
    [KEY_STRING] = FIELD_TEXT, [KEY_INT] = FIELD_NUMBER,     [KEY_SIZE] = FIELD_SIZE,
    [KEY_BOOL] = FIELD_BOOL,   [KEY_STRINGS] = FIELD_MEMBER,
};

static struct field field_of_key(enum subject_kind kind, const struct key *key)
{
    struct field field = { key->name, key->name, field_types[key->type],
                           .read = kind == OF_MACHINE ? read_profile : read_device };

    if (key->type == KEY_STRING && endswith(key->name, "_version"))
        field.type = FIELD_VERSION;
    if (kind == OF_MACHINE && streq(key->name, "health"))
        field.needs = NEEDS_HEALTH;
    else if (key->flags & KEY_VOLATILE)
        field.needs = NEEDS_UNANNOUNCED;
    return field;
}

static int find_reading_key(const char *name, struct field *ret_field)
{
    const struct key *key = key_find(reading_keys, name);

    if (!key || key->type == KEY_RECORDS)
        return key ? -EISDIR : -ENOENT;
    *ret_field = (struct field){ key->name, key->name, field_types[key->type],
                                 NEEDS_READINGS | NEEDS_UNANNOUNCED, read_reading };
    return 0;
}

int field_find(enum subject_kind kind, const char *name, struct field *ret_field)
{
    for (const struct field *field = fields_of(kind); field->name; field++)
        if (streq(field->name, name) || streq(field->key, name)) {
            *ret_field = *field;
            /* Under its full name, a key is the machine's for every caller. */
            if (field->read == read_allowed && streq(field->key, name))
                ret_field->read = read_profile;
            return 0;
        }

    const struct key *key = key_find(keys_of(kind), name);
    if (!key)
        return kind == OF_DEVICE ? find_reading_key(name, ret_field) : -ENOENT;
    if (key->type > KEY_BOOL)
        return -EISDIR;
    *ret_field = field_of_key(kind, key);
    return 0;
}

int field_add_names(struct strv *names, enum subject_kind kind)
{
    int r = 0;

    for (const struct field *field = fields_of(kind); field->name; field++)
        keep_error(&r, strv_add(names, field->name));
    for (const struct key *key = keys_of(kind); key->name; key++)
        if (key->type <= KEY_BOOL)
            keep_error(&r, strv_add(names, key->name));
    for (const struct key *key = reading_keys; kind == OF_DEVICE && key->name; key++)
        if (key->type != KEY_RECORDS && !strv_contains(names, key->name))
            keep_error(&r, strv_add(names, key->name));
    return r;
}

const char *field_closed_set(const struct field *field)
{
    FOREACH (set, closed_sets)
        if (streq(set->key, field->key))
            return set->names;
    return NULL;
}
