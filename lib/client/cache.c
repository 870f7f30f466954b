#include "client/cache.h"

#include "device/drivers.h"
#include "probe/probe.h"
#include "util/file.h"

static const char *user_cache(char *buffer, size_t size)
{
    const char *folder = secure_getenv("XDG_RUNTIME_DIR");

    return folder && *folder == '/' ? text_format(buffer, size, "%s/hwprobe-" ANSWERS_FILE, folder)
                                    : NULL;
}

json_object *cache_load_answers(void)
{
    char path[TEXT_SIZE];

    return (user_cache(path, sizeof path) ? doc_load(path) : NULL)
               ?: doc_load(DAEMON_FOLDER "/" ANSWERS_FILE);
}

void cache_save_answers(json_object *answers)
{
    char path[TEXT_SIZE];
    bool worth_it = doc_length(doc_get(answers, "windows"));

    DRIVER_FOREACH (driver)
        worth_it |= driver->tool && doc_length(doc_get(answers, driver->tool->topic));
    if (worth_it && user_cache(path, sizeof path) && doc_format(answers))
        file_replace(path, doc_format(answers));
}
