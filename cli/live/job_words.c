#include "cli/live/job_words.h"

#include "model/instances.h"
#include "util/number.h"

static bool has_indexes_twice(json_object *profile)
{
    struct cpuset seen = { 0 };

    DOC_FOREACH (device, profile_devices(profile)) {
        if (doc_get(device, "index") && cpuset_has(&seen, doc_int(device, "index")))
            return true;
        if (doc_get(device, "index"))
            cpuset_add(&seen, doc_int(device, "index"));
    }
    return false;
}

static char *make_label(char *buffer, json_object *device, bool with_prefix)
{
    const char *id = record_id(device), *api = accelerator_main_api(device) ?: "";
    const char *prefix = text_has_word("cuda rocm", api)      ? api
                         : accelerator_is_kind(device, "npu") ? "npu"
                                                              : doc_string(device, "vendor");

    if (doc_get(device, "index"))
        return text_format(buffer, TEXT_SIZE, "%s%" PRId64, with_prefix ? prefix : "",
                           doc_int(device, "index"));

    const char *address = startswith(id, "pci-0000:") ?: startswith(id, "pci-");
    return text_format(buffer, TEXT_SIZE, "%.12s", address ?: startswith(id, "platform-") ?: id);
}

json_object *labels_new(json_object *profile)
{
    cleanup(doc_freep) json_object *labels = json_object_new_object();
    bool with_prefix = has_indexes_twice(profile);
    int r = 0;

    DOC_FOREACH (device, profile_devices(profile)) {
        const char *label = PHRASE(make_label, device, with_prefix);

        keep_error(&r, doc_set_string(labels, record_id(device), label));
        DOC_FOREACH (instance, accelerator_instances(device))
            keep_error(&r, doc_set_string(labels, record_id(instance),
                                          TEXT("%s/%" PRId64, label, doc_int(instance, "index"))));
    }
    return r < 0 ? NULL : steal(labels);
}

char *job_devices(char *buffer, json_object *job, json_object *labels)
{
    struct cpuset numbers = { 0 };
    char others[TEXT_SIZE] = "";
    int64_t number;

    DOC_FOREACH (id, doc_get(job, "devices")) {
        const char *label = doc_string(labels, json_object_get_string(id));

        if (parse_int(label, &number) < 0 || cpuset_add(&numbers, number) < 0)
            text_append(others, sizeof others, ",", label);
    }

    cleanup(freep) char *list = cpuset_count(&numbers) ? cpuset_format(&numbers) : NULL;
    const char *all = TEXT("%s%s%s", list ?: "", list && *others ? "," : "", others);
    if (!doc_is(job, "state", "waiting") ||
        doc_int(job, "count") == (int64_t)doc_length(doc_get(job, "devices")))
        return text_format(buffer, TEXT_SIZE, "%s", all);
    return text_format(buffer, TEXT_SIZE, "%" PRId64 " of %s", doc_int(job, "count"),
                       *all ? all : "none");
}

const char *job_state(json_object *job)
{
    return doc_bool(job, "stopped") ? "stopped" : doc_string(job, "state");
}

char *job_memory(char *buffer, json_object *job)
{
    if (doc_get(job, "mem_bytes"))
        return words_size(buffer, doc_int(job, "mem_bytes"));
    if (doc_get(job, "claimed_bytes"))
        text_format(buffer, TEXT_SIZE, "(%s)", PHRASE(words_size, doc_int(job, "claimed_bytes")));
    return buffer;
}

char *job_age(char *buffer, json_object *job)
{
    static const struct {
        int64_t from, seconds;
        char unit;
    } units[] = { { 0, 1, 's' }, { 100, 60, 'm' }, { 6000, 3600, 'h' }, { 172800, 86400, 'd' } };
    int64_t age = MAX((int64_t)now_usec(CLOCK_REALTIME) - doc_int(job, "since_usec"), 0) /
                  (int64_t)USEC_PER_SEC;

    FOREACH (unit, units)
        if (doc_get(job, "since_usec") && age >= unit->from)
            text_format(buffer, TEXT_SIZE, "%" PRId64 "%c", age / unit->seconds, unit->unit);
    return buffer;
}

const char *job_command(json_object *job)
{
    const char *line = doc_string(job, "command_line"), *dashes = strstr(line, " -- ");

    if (!doc_get(job, "pid"))
        return doc_bool(job, "unowned") ? "(no visible process)"
                                        : "(hidden, or in another container)";
    if (dashes && doc_is(job, "state", "waiting"))
        line = dashes + strlen(" -- ");

    const char *slash = *line == '/' ? memrchr(line, '/', strcspn(line, " ")) : NULL;
    return slash ? slash + 1 : *line ? line : doc_string(job, "command");
}
