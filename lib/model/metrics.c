#include "model/metrics.h"

#define METRIC_ROW(name, ...) [METRIC_##name] = { __VA_ARGS__ },
const struct metric_row metrics[METRIC_COUNT] = { READING_METRICS(METRIC_ROW)
                                                      INNER_METRICS(METRIC_ROW) };

const char *const throttle_names[THROTTLE_COUNT] = { "power", "thermal", "current", "hardware",
                                                     "setting" };

static const struct key instance_keys[] = {
    { "index", KEY_INT },
    { "mem_bytes", KEY_SIZE },
    { "mem_used_bytes", KEY_SIZE },
    { "mem_free_bytes", KEY_SIZE },
    { 0 },
};

#define METRIC_KEY(name, key, groups, form, ...)                                                   \
    { key,                                                                                         \
      (form) == FORM_CAUSES ? KEY_STRINGS                                                          \
      : (form) == FORM_SIZE ? KEY_SIZE                                                             \
                            : KEY_INT,                                                             \
      KEY_OPTIONAL },

// clang-format off
const struct key reading_keys[] = {
    { "id", KEY_STRING },
    READING_METRICS(METRIC_KEY)
    { "instances", KEY_RECORDS, KEY_OPTIONAL, .members = instance_keys },
    { "counters", KEY_COUNTS, KEY_OPTIONAL },
    { "asleep", KEY_BOOL, KEY_OPTIONAL },
    { "resting", KEY_BOOL, KEY_OPTIONAL },
    { "silent", KEY_BOOL, KEY_OPTIONAL },
    { "lost", KEY_BOOL, KEY_OPTIONAL },
    { "claimed", KEY_BOOL, KEY_OPTIONAL },
    { "processes_hidden", KEY_BOOL, KEY_OPTIONAL },
    { 0 },
};
// clang-format on
