#include "model/members.h"

#include "util/text.h"

static int write_member(json_object *record, const struct member *member, const void *at)
{
    switch (member->type) {
    case MEMBER_TEXT:
        return doc_set_known_string(record, member->key, at);
    case MEMBER_WORDS:
        return *(const char *)at ? doc_set(record, member->key, doc_new_words(at)) : 0;
    case MEMBER_COUNT:
        return doc_set_known_int(record, member->key, *(const int64_t *)at);
    case MEMBER_SIGNED:
        return *(const int64_t *)at ? doc_set_int(record, member->key, *(const int64_t *)at) : 0;
    default:
        return *(const bool *)at ? doc_set_bool(record, member->key, true) : 0;
    }
}

int members_write(json_object *record, const struct member *table, const void *object)
{
    int r = record ? 0 : -ENOMEM;

    for (; table->key; table++)
        keep_error(&r, write_member(record, table, (const char *)object + table->offset));
    return r;
}

void members_read(json_object *record, const struct member *table, void *object)
{
    for (; table->key; table++) {
        void *at = (char *)object + table->offset;

        if (table->type == MEMBER_BOOL) {
            *(bool *)at = doc_bool(record, table->key);
        } else if (table->type == MEMBER_COUNT || table->type == MEMBER_SIGNED) {
            int64_t least = table->type == MEMBER_COUNT ? 0 : -LIMIT_NUMBER;
            int64_t value = doc_int(record, table->key);

            *(int64_t *)at = MIN(MAX(value, least), LIMIT_NUMBER - 1);
        } else {
            text_copy(at, table->size, doc_string(record, table->key));
            DOC_FOREACH (word, doc_get(record, table->key))
                text_append(at, table->size, " ", json_object_get_string(word));
        }
    }
}
