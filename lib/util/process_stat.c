#include "util/process_stat.h"

#include <inttypes.h>

#include "util/text.h"
#include "util/unicode.h"

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
    STAT_STATE = 3,
    STAT_PARENT,
    STAT_SESSION = 6,
    STAT_USER_TIME = 14,
    STAT_SYSTEM_TIME,
    STAT_THREADS = 20,
    STAT_START = 22,
    STAT_RSS = 24
};

bool process_read_stat(struct root *root, int64_t pid, struct process_stat *ret_stat)
{
    const int64_t tick_usec = (int64_t)USEC_PER_SEC / sysconf(_SC_CLK_TCK);
    int64_t fields[STAT_RSS + 1] = { 0 };
    char text[1024] = "", *cursor;

    /* The name before the state is in brackets, and may hold anything. */
    if (!root ||
        root_read_start(root, TEXT("/proc/%" PRId64 "/stat", pid), text, sizeof text - 1) <= 0 ||
        !(cursor = strrchr(text, ')')) || strlen(cursor) < 3)
        return false;

    char state = cursor[2];
    *cursor = '\0';
    cursor += 3;
    for (int field = STAT_PARENT; field <= STAT_RSS; field++) {
        int64_t value = strtoll(cursor, &cursor, 10);

        fields[field] = value > 0 && value < 1LL << 40 ? value : 0;
    }
    *ret_stat = (struct process_stat){
        state,
        fields[STAT_PARENT],
        fields[STAT_SESSION],
        fields[STAT_RSS] * sysconf(_SC_PAGESIZE),
        (fields[STAT_USER_TIME] + fields[STAT_SYSTEM_TIME]) * tick_usec,
        fields[STAT_START] * tick_usec,
        /* The first thread shows as a zombie while others may still work. */
        strchr("ZX", state) && fields[STAT_THREADS] <= 1,
    };
    TEXT_COPY(ret_stat->name, startswith(strchrnul(text, '('), "(") ?: "");
    return true;
}
