#include "util/strv.h"

#include "util/text.h"

void strv_clear(struct strv *list)
{
    STRV_FOREACH (item, list)
        free(item);
    free(list->items);
    *list = (struct strv){ 0 };
}

int strv_add(struct strv *list, const char *text)
{
    cleanup(freep) char *copy = strdup(text);

    if (!copy || array_grow(&list->items, list->count, sizeof copy) < 0)
        return -ENOMEM;
    list->items[list->count++] = steal(copy);
    return 0;
}

int strv_add_words(struct strv *list, const char *words)
{
    cleanup(freep) char *copy = strdup(words);
    int r = copy ? 0 : -ENOMEM;

    for (char *cursor = copy, *word; r == 0 && (word = text_next_word(&cursor));)
        r = strv_add(list, word);
    return r;
}

void strv_remove(struct strv *list, const char *text)
{
    size_t kept = 0;

    STRV_FOREACH (item, list) {
        if (streq(item, text))
            free(item);
        else
            list->items[kept++] = item;
    }
    list->count = kept;
}

bool strv_contains(const struct strv *list, const char *text)
{
    STRV_FOREACH (item, list)
        if (streq(item, text))
            return true;
    return false;
}

static int compare_bytes(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int compare_numbered(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void strv_sort_unique(struct strv *list)
{
    size_t kept = 0;

    if (!list->count)
        return;
    qsort(list->items, list->count, sizeof *list->items, compare_bytes);
    STRV_FOREACH (item, list) {
        if (kept && streq(item, list->items[kept - 1]))
            free(item);
        else
            list->items[kept++] = item;
    }
    list->count = kept;
}

void strv_sort_numbered(struct strv *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_numbered);
}

const char *strv_nearest(const struct strv *list, const char *name)
{
    const char *nearest = "";
    size_t least = SIZE_MAX;

    STRV_FOREACH (item, list) {
        size_t distance = text_distance(item, name);

        if (distance < least) {
            least = distance;
            nearest = item;
        }
    }
    return nearest;
}

char *strv_suggest(char *buffer, size_t size, const struct strv *list, const char *name)
{
    const char *best = NULL;

    STRV_FOREACH (item, list)
        if (text_is_close(item, name) &&
            (!best || text_distance(item, name) < text_distance(best, name)))
            best = item;
    return text_format(buffer, size, best ? "; did you mean \"%s\"?" : "%s", best ?: "");
}
