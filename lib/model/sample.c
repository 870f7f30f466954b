#include "model/sample.h"

#include "util/text.h"

static bool is_number(enum metric metric)
{
    return metrics[metric].form < FORM_TEXT;
}

void sample_forget(struct sample *sample, enum metric metric)
{
    if (sample->known[metric] && !is_number(metric))
        json_object_put(sample->values[metric].object);
    sample->known[metric] = false;
    sample->values[metric].number = 0;
}

void sample_forget_groups(struct sample *sample, unsigned groups)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if ((metrics[metric].groups & GROUP_FACTS ?: metrics[metric].groups) & groups)
            sample_forget(sample, metric);
}

void sample_clear(struct sample *sample)
{
    sample_forget_groups(sample, GROUP_ALL);
}

void sample_set(struct sample *sample, enum metric metric, int64_t value)
{
    if (value < metrics[metric].least || value > metrics[metric].most)
        return;
    sample->known[metric] = true;
    sample->values[metric].number = value;
}

void sample_set_list(struct sample *sample, enum metric metric, json_object *list)
{
    sample_forget(sample, metric);
    sample->known[metric] = list;
    sample->values[metric].object = list;
}

void sample_set_text(struct sample *sample, enum metric metric, const char *text)
{
    char kept[128];

    TEXT_COPY(kept, text);
    if (*kept)
        sample_set_list(sample, metric, doc_new_string(kept));
}

json_object *sample_list(const struct sample *sample, enum metric metric)
{
    return sample->known[metric] ? sample->values[metric].object : NULL;
}

const char *sample_text(const struct sample *sample, enum metric metric)
{
    return json_object_get_string(sample_list(sample, metric)) ?: "";
}

bool sample_merge(struct sample *sample, const struct sample *from, unsigned groups)
{
    bool changes_fact = false;

    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!from->known[metric] || !(metrics[metric].groups & groups))
            continue;

        bool is_same = is_number(metric) ? sample_get(sample, metric) == sample_get(from, metric)
                                         : json_object_equal(sample_list(sample, metric),
                                                             sample_list(from, metric));
        changes_fact |= metrics[metric].groups & GROUP_FACTS && !(is_same && sample->known[metric]);
        if (is_number(metric))
            sample_set(sample, metric, sample_get(from, metric));
        else
            sample_set_list(sample, metric, json_object_get(sample_list(from, metric)));
    }
    return changes_fact;
}

static int64_t causes_listed(json_object *record, const char *key)
{
    int64_t bits = 0;

    for (enum throttle cause = 0; cause < THROTTLE_COUNT; cause++)
        bits |= (int64_t)doc_lists(record, key, throttle_names[cause]) << cause;
    return bits;
}

void sample_from_record(struct sample *sample, json_object *record)
{
    for (enum metric metric = 0; record && metric < METRIC_COUNT; metric++) {
        const struct metric_row *row = &metrics[metric];
        json_object *value = doc_get(record, row->key);
        json_type type = json_object_get_type(value);

        if (row->form == FORM_CAUSES && type == json_type_array)
            sample_set(sample, metric, causes_listed(record, row->key));
        else if (row->form == FORM_LIST && type == json_type_array)
            sample_set_list(sample, metric, json_object_get(value));
        else if (row->form == FORM_TEXT && type == json_type_string)
            sample_set_text(sample, metric, json_object_get_string(value));
        else if (is_number(metric) && type == json_type_int)
            sample_set(sample, metric, json_object_get_int64(value));
    }
}

static json_object *new_causes(int64_t bits)
{
    char words[128] = "";

    for (enum throttle cause = 0; cause < THROTTLE_COUNT; cause++)
        if (bits >> cause & 1)
            text_append(words, sizeof words, " ", throttle_names[cause]);
    return doc_new_words(words);
}

int sample_write(const struct sample *sample, enum metric metric, json_object *record)
{
    const struct metric_row *row = &metrics[metric];

    if (!sample->known[metric])
        return 0;
    if (row->form == FORM_CAUSES)
        return doc_set(record, row->key, new_causes(sample_get(sample, metric)));
    return is_number(metric)
               ? doc_set_int(record, row->key, sample_get(sample, metric))
               : doc_set(record, row->key, json_object_get(sample_list(sample, metric)));
}

int sample_to_record(const struct sample *sample, unsigned groups, json_object *record)
{
    int r = record ? 0 : -ENOMEM;

    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metrics[metric].groups & groups)
            keep_error(&r, sample_write(sample, metric, record));
    return r;
}
