#include "model/config.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>

#include "model/config_devices.h"
#include "model/config_tags.h"
#include "model/ini.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

#define SHORTEST_USEC (10 * USEC_PER_MSEC)
#define LONGEST_USEC (24ULL * 3600 * USEC_PER_SEC)

#define SECTION_NAMES "[Probe], [Poll], [Health] and [Tags]"

enum { MOST_MISTAKES = 100 };

struct config_parser {
    struct config *config;
    bool lenient;
    struct error *error;
    const char *path;
    struct ini ini;
};

typedef int setter(struct config_parser *parser, void *field, char *value);

/* A relative name is taken from beside the file, not from wherever the daemon was started. */
static int set_path(struct config_parser *parser, void *field, char *value)
{
    int folder = *value == '/' ? 0 : (int)(basename(parser->path) - parser->path);
    char *path = NULL;

    if (*value && asprintf(&path, "%.*s%s", folder, parser->path, value) < 0)
        return -ENOMEM;
    freep(field);
    *(char **)field = path;
    return 0;
}

/* A bare space may part two patterns or belong to a label ("Core *"), so both readings are kept. */
static int add_both_readings(struct strv *patterns, char *text)
{
    int r = *text ? strv_add(patterns, text) : 0;

    for (const char *word; r == 0 && (word = text_next_word(&text));)
        if (word[strspn(word, "*?")] && !strv_contains(patterns, word))
            r = strv_add(patterns, word);
    return r;
}

static int split_patterns(char *value, struct error *error, struct strv *patterns)
{
    int r = 0;

    while (r == 0 && *value) {
        size_t length = strcspn(value, ",\"'");
        char end = value[length];

        value[length] = '\0';
        r = add_both_readings(patterns, text_trim(value));
        value += length + (end != 0);
        if (r < 0 || !end || end == ',')
            continue;

        char *closing = strchr(value, end);
        if (!closing)
            return error_set(error, -EINVAL, "a %c is never closed", end);
        *closing = '\0';
        r = strv_add(patterns, value);
        value = closing + 1;
    }
    return r;
}

static int set_patterns(struct config_parser *parser, void *field, char *value)
{
    cleanup(strv_clear) struct strv patterns = { 0 };

    if (!*value)
        strv_clear(field);

    int r = split_patterns(value, parser->error, &patterns);
    for (size_t i = 0; r == 0 && i < patterns.count; i++)
        r = strv_add(field, patterns.items[i]);
    return r;
}

static int set_devices(struct config_parser *parser, void *field, char *value)
{
    struct strv *written = &parser->config->ignore_devices_written;
    size_t first = *value ? written->count : 0;
    char buffer[TEXT_SIZE];

    if (!*value)
        strv_clear(field);

    int r = set_patterns(parser, written, value);
    for (size_t i = first; r == 0 && i < written->count; i++) {
        const char *spelling = config_device_spelling(buffer, sizeof buffer, written->items[i]);

        r = strv_add(field, written->items[i]) ?: spelling ? strv_add(field, spelling) : 0;
    }
    return r;
}

static int set_expectation(struct config_parser *parser, void *field, char *value)
{
    if (!*value) {
        strv_clear(field);
        return 0;
    }
    return config_tags_check_expectation(&parser->config->tags, value, parser->error)
               ?: strv_add(field, value);
}

static int set_bool(struct config_parser *parser, void *field, char *value)
{
    if (parse_bool(value, field) < 0)
        return error_set(parser->error, -EINVAL, "expected yes or no, found \"%.64s\"", value);
    return 0;
}

static int set_duration(struct config_parser *parser, void *field, char *value)
{
    uint64_t usec;

    if (parse_duration(value, &usec) < 0 || usec < SHORTEST_USEC || usec > LONGEST_USEC)
        return error_set(parser->error, -EINVAL,
                         "expected a time from 10ms to 24h, such as 10s; found \"%.64s\"", value);
    *(uint64_t *)field = usec;
    return 0;
}

static const struct config_key {
    const char *section;
    const char *key;
    setter *set;
    size_t offset;
} settings[] = {
    { "Probe", "Profile", set_path, offsetof(struct config, profile) },
    { "Probe", "IgnoreDevices", set_devices, offsetof(struct config, ignore_devices) },
    { "Probe", "IgnoreSensors", set_patterns, offsetof(struct config, ignore_sensors) },
    { "Probe", "VendorTools", set_bool, offsetof(struct config, vendor_tools) },
    { "Probe", "VendorTimeout", set_duration, offsetof(struct config, vendor_timeout_usec) },
    { "Poll", "Interval", set_duration, offsetof(struct config, poll_usec) },
    { "Poll", "FastInterval", set_duration, offsetof(struct config, fast_poll_usec) },
    { "Poll", "CheckInterval", set_duration, offsetof(struct config, check_usec) },
    { "Health", "Expect", set_expectation, offsetof(struct config, expectations) },
};

struct config config_defaults(void)
{
    return (struct config){
        .vendor_tools = true,
        .vendor_timeout_usec = 10 * USEC_PER_SEC,
        .poll_usec = 10 * USEC_PER_SEC,
        .fast_poll_usec = 2 * USEC_PER_SEC,
        .check_usec = 30 * USEC_PER_SEC,
    };
}

void config_clear(struct config *config)
{
    free(config->profile);
    strv_clear(&config->ignore_devices);
    strv_clear(&config->ignore_devices_written);
    strv_clear(&config->ignore_sensors);
    strv_clear(&config->tags);
    free(config->tag_delays.items);
    strv_clear(&config->expectations);
    strv_clear(&config->warnings);
    strv_clear(&config->mistakes);
    *config = config_defaults();
}

static int set_delay(struct config_parser *parser, const char *name, const char *which, char *value)
{
    struct config *config = parser->config;
    struct tag_delay *delay = NULL;
    uint64_t usec = 0;

    if (!text_has_word("comesafter goesafter", which))
        return error_set(
            parser->error, -EINVAL,
            "a tag's name needs 1 to 63 characters from a-z, 0-9 and _, and only .ComesAfter or "
            ".GoesAfter may follow it");

    bool none = !*value || (parse_duration(value, &usec) == 0 && usec == 0);
    int r = none ? 0 : set_duration(parser, &usec, value);
    if (r == 0)
        r = config_tags_delay(&config->tags, &config->tag_delays, name, parser->error, &delay);
    if (r == 0)
        *(streq(which, "comesafter") ? &delay->comes_usec : &delay->goes_usec) = usec;
    return r;
}

static int set_tag(struct config_parser *parser, const char *key, char *value)
{
    char *which = text_lower(TEXT("%s", key)), *name = strsep(&which, ".");

    if (which)
        return set_delay(parser, name, which, value);

    int r = config_tags_define(&parser->config->tags, name, value, parser->error);
    if (r < 0 || !tag_is_built_in(name))
        return r;
    return strv_add(&parser->config->warnings,
                    TEXT("%s:%d: %s shadows the built-in tag of that name; rename it to have both",
                         parser->path, parser->ini.line, name));
}

static int set(struct config_parser *parser, const char *key, char *value)
{
    const char *section = parser->ini.section;
    const struct config_key *nearest = settings;
    bool section_exists = false;

    if (!section)
        return error_set(parser->error, -EINVAL,
                         "is in no section; put it below one of " SECTION_NAMES);
    if (strcasecmp(section, "Tags") == 0)
        return set_tag(parser, key, value);
    FOREACH (setting, settings) {
        section_exists |= strcasecmp(section, setting->section) == 0;
        if (strcasecmp(section, setting->section) == 0 && strcasecmp(key, setting->key) == 0)
            return setting->set(parser, (char *)parser->config + setting->offset, value);
        if (text_distance(key, setting->key) < text_distance(key, nearest->key))
            nearest = setting;
    }

    if (!section_exists)
        return error_set(parser->error, -EINVAL,
                         "unknown section [%.64s]; there are " SECTION_NAMES, section);
    return error_set(parser->error, -EINVAL, "unknown key in [%s]; %s", section,
                     text_is_close(key, nearest->key)
                         ? TEXT("did you mean %s in [%s]?", nearest->key, nearest->section)
                         : "see hwprobe.conf(5)");
}

/* Returns 0 to go on past the mistake that the error words. */
static int stumble(struct config_parser *parser, int code)
{
    struct strv *mistakes = &parser->config->mistakes;

    if (!parser->lenient || code == -ENOMEM)
        return code;
    parser->config->lacks_expectations |=
        (parser->ini.section && strcasecmp(parser->ini.section, "Health") == 0) ||
        strcasestr(parser->error->message, "expect");
    if (mistakes->count == MOST_MISTAKES)
        error_format(parser->error, "%s (later mistakes are not listed)", parser->error->message);
    return mistakes->count > MOST_MISTAKES ? 0 : strv_add(mistakes, parser->error->message);
}

static int apply_text(struct config_parser *parser, const char *path, char *text)
{
    struct error *error = parser->error;
    char *key, *value;

    parser->path = path;
    parser->ini = (struct ini){ text };
    for (int r; (r = ini_next(&parser->ini, error, &key, &value));) {
        if (r > 0) {
            error->message[0] = '\0';
            r = set(parser, key, value);
            if (r == 0)
                continue;
            error_format(error, "%.64s: %s", key, error_text(error, r));
        }
        error_format(error, "%s:%d: %s", path, parser->ini.line, error->message);
        if ((r = stumble(parser, r)) < 0)
            return r;
    }

    /* It points into the text. */
    parser->ini.section = NULL;
    return 0;
}

int config_apply(struct config *config, const char *path, char *text, struct error *error)
{
    return apply_text(&(struct config_parser){ .config = config, .error = error }, path, text);
}

/* What is wrong with the file as a whole is left to the caller. */
static int apply_file(struct config_parser *parser, const char *path)
{
    cleanup(freep) char *text = NULL;

    return file_read_text(path, LIMIT_FILE, parser->error, &text) ?: apply_text(parser, path, text);
}

static int apply_drop_ins(struct config_parser *parser, const char *main_path)
{
    cleanup(strv_clear) struct strv names = { 0 };
    char path[PATH_MAX];

    int r = file_list(TEXT_FORMAT(path, "%s.d", main_path), "", &names);
    if (r < 0 && r != -ENOENT && r != -ENOTDIR)
        return stumble(parser, error_set(parser->error, r, "%s: %s", path, strerror(-r)));

    strv_sort_unique(&names);
    STRV_FOREACH (name, &names) {
        TEXT_FORMAT(path, "%s.d/%s", main_path, name);
        if (endswith(name, ".conf"))
            r = apply_file(parser, path);
        else if (endswith(text_lower(TEXT("%s", name)), ".conf"))
            r = strv_add(&parser->config->warnings,
                         TEXT("%s is not read: its name has to end in .conf, in lower case", path));
        else
            r = 0;
        if (r < 0 && (r = stumble(parser, r)) < 0)
            return r;
    }
    return 0;
}

static int load(const char *path, bool lenient, struct error *error, struct config *ret_config)
{
    const char *main_path = path ?: SYSCONF_DIR "/hwprobe/hwprobe.conf";
    struct config config = config_defaults();
    struct config_parser parser = { &config, lenient, error };

    int r = apply_file(&parser, main_path);
    if (r == -ENOENT)
        r = path ? r : 0;
    else if (r < 0)
        r = stumble(&parser, r);
    if (r < 0 || (r = apply_drop_ins(&parser, main_path)) < 0) {
        config_clear(&config);
        return r;
    }
    error->message[0] = '\0';
    *ret_config = config;
    return 0;
}

int config_load(const char *path, struct error *error, struct config *ret_config)
{
    return load(path, false, error, ret_config);
}

int config_load_leniently(const char *path, struct error *error, struct config *ret_config)
{
    return load(path, true, error, ret_config);
}

bool config_matches(const struct strv *patterns, const char *name)
{
    STRV_FOREACH (pattern, patterns)
        if (*name && fnmatch(pattern, name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

int config_unmatched_devices(const struct config *config, const struct strv *names,
                             struct strv *entries)
{
    char buffer[TEXT_SIZE];
    int r = 0;

    STRV_FOREACH (entry, &config->ignore_devices_written) {
        char *spelling = (char *)config_device_spelling(buffer, sizeof buffer, entry);
        const struct strv patterns = { (char *[]){ entry, spelling }, spelling ? 2 : 1 };
        /* No device's name has a space, and each word of such an entry is an entry too. */
        bool settled = strpbrk(entry, " \t") || strv_contains(entries, entry);

        STRV_FOREACH (name, names)
            settled = settled || config_matches(&patterns, name);
        if (!settled)
            keep_error(&r, strv_add(entries, entry));
    }
    return r;
}

int config_load_for_client(const char *path, bool is_snapshot,
                           void (*warn)(void *userdata, const char *message), void *userdata,
                           struct error *error, struct config *ret_config)
{
    struct config config = config_defaults();
    int r = path          ? config_load(path, error, &config)
            : is_snapshot ? 0
                          : config_load_leniently(NULL, error, &config);

    if (r < 0)
        return r;

    STRV_FOREACH (warning, &config.warnings)
        warn(userdata, warning);
    STRV_FOREACH (mistake, &config.mistakes)
        warn(userdata, TEXT("skipped %s", mistake));
    *ret_config = config;
    return 0;
}
