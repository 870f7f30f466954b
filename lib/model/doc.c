#include "model/doc.h"

#include <stdio.h>

#include "util/file.h"
#include "util/text.h"

json_object *doc_get(json_object *doc, const char *key)
{
    json_object *value = NULL;

    return json_object_object_get_ex(doc, key, &value) ? value : NULL;
}

static json_object *get_typed(json_object *doc, const char *key, json_type type)
{
    json_object *value = doc_get(doc, key);

    return json_object_is_type(value, type) ? value : NULL;
}

const char *doc_string(json_object *doc, const char *key)
{
    return json_object_get_string(get_typed(doc, key, json_type_string)) ?: "";
}

int64_t doc_int(json_object *doc, const char *key)
{
    return json_object_get_int64(get_typed(doc, key, json_type_int));
}

bool doc_bool(json_object *doc, const char *key)
{
    return json_object_get_boolean(get_typed(doc, key, json_type_boolean));
}

bool doc_is(json_object *doc, const char *key, const char *value)
{
    return streq(doc_string(doc, key), value);
}

size_t doc_length(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *doc_at(json_object *array, size_t index)
{
    return index < doc_length(array) ? json_object_array_get_idx(array, index) : NULL;
}

bool doc_has(json_object *array, const char *value)
{
    DOC_FOREACH (item, array)
        if (streq(json_object_get_string(item), value))
            return true;
    return false;
}

bool doc_lists(json_object *doc, const char *key, const char *value)
{
    return doc_has(doc_get(doc, key), value);
}

json_object *doc_find(json_object *array, const char *key, const char *value)
{
    DOC_FOREACH (item, array)
        if (doc_is(item, key, value))
            return item;
    return NULL;
}

int doc_strings(json_object *array, struct strv *list)
{
    int r = 0;

    DOC_FOREACH (item, array)
        keep_error(&r, strv_add(list, json_object_get_string(item)));
    return r;
}

struct cpuset doc_cpuset(json_object *doc, const char *key)
{
    struct cpuset set = { 0 };

    DOC_FOREACH (item, doc_get(doc, key))
        cpuset_add(&set, json_object_get_int64(item));
    return set;
}

json_object *doc_new_string(const char *text)
{
    size_t size = 3 * strlen(text) + 1; /* a bad byte becomes a three-byte U+FFFD */
    cleanup(freep) char *repaired = malloc(size);

    if (!repaired)
        return NULL;
    text_copy(repaired, size, text);
    return json_object_new_string(repaired);
}

json_object *doc_new_strings(const struct strv *list)
{
    cleanup(doc_freep) json_object *array = json_object_new_array();

    STRV_FOREACH (item, list)
        if (doc_append(array, doc_new_string(item)) < 0)
            return NULL;
    return steal(array);
}

json_object *doc_new_words(const char *words)
{
    cleanup(strv_clear) struct strv list = { 0 };

    return strv_add_words(&list, words) < 0 ? NULL : doc_new_strings(&list);
}

json_object *doc_new_cpuset(const struct cpuset *set)
{
    cleanup(doc_freep) json_object *array = json_object_new_array();

    CPUSET_FOREACH (cpu, set)
        if (doc_append(array, json_object_new_int64(cpu)) < 0)
            return NULL;
    return steal(array);
}

json_object *doc_copy(json_object *doc)
{
    json_object *copy = NULL;

    return json_object_deep_copy(doc, &copy, NULL) < 0 ? NULL : copy;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the document, which doc_parse bounds
json_object *doc_copy_records(json_object *doc)
{
    bool is_record = json_object_is_type(doc, json_type_object);
    int r = 0;

    if (!is_record && !json_object_is_type(doc_at(doc, 0), json_type_object))
        return json_object_get(doc);

    cleanup(doc_freep) json_object *copy =
        is_record ? json_object_new_object() : json_object_new_array();
    DOC_FOREACH (item, doc)
        keep_error(&r, doc_append(copy, doc_copy_records(item)));
    if (is_record) {
        json_object_object_foreach (doc, key, value)
            keep_error(&r, doc_set(copy, key, doc_copy_records(value)));
    }
    return r < 0 ? NULL : steal(copy);
}

int doc_set(json_object *doc, const char *key, json_object *value)
{
    if (doc && value && json_object_object_add(doc, key, value) == 0)
        return 0;
    json_object_put(value);
    return -ENOMEM;
}

int doc_set_string(json_object *doc, const char *key, const char *value)
{
    return doc_set(doc, key, doc_new_string(value));
}

int doc_set_int(json_object *doc, const char *key, int64_t value)
{
    return doc_set(doc, key, json_object_new_int64(value));
}

int doc_set_bool(json_object *doc, const char *key, bool value)
{
    return doc_set(doc, key, json_object_new_boolean(value));
}

int doc_append(json_object *array, json_object *value)
{
    if (array && value && json_object_array_add(array, value) == 0)
        return 0;
    json_object_put(value);
    return -ENOMEM;
}

int doc_append_to(json_object *doc, const char *key, json_object *value)
{
    if (!json_object_is_type(doc_get(doc, key), json_type_array))
        doc_set(doc, key, json_object_new_array());
    return doc_append(doc_get(doc, key), value);
}

json_object *doc_append_record(json_object *doc, const char *key)
{
    json_object *record = json_object_new_object();

    return doc_append_to(doc, key, record) < 0 ? NULL : record;
}

int doc_set_known_string(json_object *doc, const char *key, const char *value)
{
    return value && *value ? doc_set_string(doc, key, value) : 0;
}

int doc_set_known_int(json_object *doc, const char *key, int64_t value)
{
    return value > 0 && (double)value < (double)LIMIT_NUMBER ? doc_set_int(doc, key, value) : 0;
}

static int refuse_at(const char *text, size_t offset, const char *problem, struct error *error)
{
    size_t line = 1, column = 1;

    for (size_t i = 0; i < offset && text[i]; i++) {
        line += text[i] == '\n';
        column = text[i] == '\n' ? 1 : column + 1;
    }
    return error_set(error, -EINVAL, "line %zu, column %zu: %s", line, column, problem);
}

int doc_parse(const char *text, struct error *error, json_object **ret_doc)
{
    size_t length = strlen(text);

    if (!text[strspn(text, " \t\r\n")])
        return error_set(error, -EINVAL, "empty, where JSON was expected");

    json_tokener *tokener = json_tokener_new_ex(LIMIT_DEPTH + 1);
    if (!tokener)
        return -ENOMEM;
    cleanup(doc_freep) json_object *doc = json_tokener_parse_ex(tokener, text, (int)length + 1);
    enum json_tokener_error problem = json_tokener_get_error(tokener);
    size_t end = MIN((size_t)tokener->char_offset, length);
    json_tokener_free(tokener);

    if (problem == json_tokener_error_depth)
        return refuse_at(text, end, TEXT("nested past the limit of %d levels", LIMIT_DEPTH), error);
    if (problem != json_tokener_success && end == length)
        return refuse_at(text, end, "the JSON is cut off", error);
    if (problem != json_tokener_success)
        return refuse_at(text, end, TEXT("not JSON (%s)", json_tokener_error_desc(problem)), error);
    if (end < length)
        return refuse_at(text, end, "more text after the end of the JSON document", error);
    *ret_doc = steal(doc);
    return 0;
}

json_object *doc_load(const char *path)
{
    cleanup(freep) char *text = NULL;
    json_object *doc = NULL;

    if (file_read_text(path, LIMIT_FILE, NULL, &text) == 0)
        doc_parse(text, NULL, &doc);
    return doc;
}

const char *doc_format(json_object *doc)
{
    return json_object_to_json_string_ext(doc, JSON_C_TO_STRING_NOSLASHESCAPE);
}

/* Through a copy, since json-c keeps the text with the value for as long as that lives. */
static void print_plain(FILE *out, json_object *value)
{
    cleanup(doc_freep) json_object *copy = value ? doc_copy(value) : NULL;

    fputs(doc_format(copy ?: value) ?: "null", out);
}

static void print_pretty(FILE *out, json_object *value, int indent);

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the document, which LIMIT_DEPTH bounds
static void print_object(FILE *out, json_object *object, int indent)
{
    const char *separator = "{";

    json_object_object_foreach (object, key, value) {
        cleanup(doc_freep) json_object *name = json_object_new_string(key);

        fprintf(out, "%s\n%*s%s: ", separator, indent + 2, "", doc_format(name));
        print_pretty(out, value, indent + 2);
        separator = ",";
    }
    fprintf(out, "\n%*s}", indent, "");
}

// NOLINTNEXTLINE(misc-no-recursion)
static void print_array(FILE *out, json_object *array, int indent)
{
    bool tall = json_object_is_type(doc_at(array, 0), json_type_object);

    fputc('[', out);
    for (size_t i = 0; i < doc_length(array); i++) {
        if (tall)
            fprintf(out, "%s\n%*s", i ? "," : "", indent + 2, "");
        else if (i)
            fputs(", ", out);
        print_pretty(out, doc_at(array, i), indent + 2);
    }
    if (tall)
        fprintf(out, "\n%*s", indent, "");
    fputc(']', out);
}

/* json-c's own indenting spends a line on each CPU number, and differs between its versions. */
// NOLINTNEXTLINE(misc-no-recursion)
static void print_pretty(FILE *out, json_object *value, int indent)
{
    if (json_object_is_type(value, json_type_object) && json_object_object_length(value))
        print_object(out, value, indent);
    else if (json_object_is_type(value, json_type_array))
        print_array(out, value, indent);
    else if (json_object_is_type(value, json_type_int))
        fprintf(out, "%lld", (long long)json_object_get_int64(value));
    else
        print_plain(out, value);
}

char *doc_format_pretty(json_object *doc)
{
    cleanup(freep) char *text = NULL;
    size_t size;

    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    print_pretty(out, doc, 0);
    fputc('\n', out);
    return text_stream_close(out, &text);
}
