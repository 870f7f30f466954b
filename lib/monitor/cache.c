#include "monitor/cache.h"

#include "monitor/answers.h"
#include "util/file.h"

static const char *user_cache(char *buffer, size_t size)
{
    const char *folder = secure_getenv("XDG_RUNTIME_DIR");

    return folder && *folder == '/' ? text_format(buffer, size, "%s/hwprobe-" ANSWERS_FILE, folder)
                                    : NULL;
}

json_object *cache_load(void)
{
    char path[TEXT_SIZE];

    return (user_cache(path, sizeof path) ? doc_load(path) : NULL)
               ?: doc_load(DAEMON_FOLDER "/" ANSWERS_FILE);
}

void cache_save(json_object *answers)
{
    char path[TEXT_SIZE];
    bool worth_it = false;

    if (!answers)
        return;

    json_object_object_foreach (answers, topic, records)
        worth_it |= doc_length(records) && !text_has_word("hwdb state", topic);
    if (worth_it && user_cache(path, sizeof path) && doc_format(answers))
        file_replace(path, doc_format(answers));
}
