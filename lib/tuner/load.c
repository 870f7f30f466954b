
#include "tuner/rules.h"
#include "util/file.h"
#include "util/text.h"

int rules_load(const char *path, rules_complaint *complain, void *userdata, struct error *error,
               struct rules *ret_rules, char ret_digest[SHA256_TEXT_SIZE])
{
    cleanup(freep) char *data = NULL;
    size_t size = 0;

    int r = file_read(path, LIMIT_TUNER_FILE, &data, &size)
                ?: rules_parse(data, size, complain, userdata, ret_rules);
    if (r == -EFBIG)
        return error_set(error, r, "%s: larger than the limit of %d MiB", path,
                         LIMIT_TUNER_FILE >> 20);
    if (r < 0)
        return error_set(error, r, "%s: %s", path,
                         r == -EILSEQ ? "not a text file; save it as CSV" : strerror(-r));
    sha256_text(data, size, ret_digest);
    return 0;
}
