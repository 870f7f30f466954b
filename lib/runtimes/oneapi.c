#include "runtimes/oneapi.h"

#include "util/text.h"

struct oneapi_verdict {
    bool has_accepting, accepted, discarded, has_numbers;
};

/* OpenCL's numbers count CPUs too, so any of them could be this GPU. A tile counts as its card. */
static bool names_gpu(const char *backend, char *devices, int64_t index,
                      struct oneapi_verdict *verdict)
{
    bool is_level_zero = text_has_word("level_zero *", backend), named = false;

    for (char *word, *end; (word = strsep(&devices, ","));) {
        word = text_trim(word);
        int64_t number = strtoll(word, &end, 10);

        verdict->has_numbers |= is_level_zero && end != word;
        named |= end == word ? *word == '*' || startswith(word, "gpu")
                             : !is_level_zero || number == index;
    }
    return named && (is_level_zero || streq(backend, "opencl"));
}

static struct oneapi_verdict evaluate(int64_t index)
{
    char *terms = text_lower(TEXT("%s", secure_getenv(ONEAPI_VARIABLE) ?: "")), *backend, *devices;
    struct oneapi_verdict verdict = { 0 };

    for (char *term; (term = strsep(&terms, ";"));) {
        if (!text_split(term, ':', &backend, &devices))
            continue;
        if (*backend != '!') {
            verdict.has_accepting = true;
            verdict.accepted |= names_gpu(backend, devices, index, &verdict);
        } else if (!streq(backend, "!opencl")) {
            verdict.discarded |= names_gpu(backend + 1, devices, index, &verdict);
        }
    }
    return verdict;
}

bool oneapi_selects(int64_t index)
{
    struct oneapi_verdict verdict = evaluate(index);

    return (verdict.accepted || !verdict.has_accepting) && !verdict.discarded;
}

bool oneapi_has_numbers(void)
{
    return evaluate(0).has_numbers;
}
