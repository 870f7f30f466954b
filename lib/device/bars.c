#include "device/bars.h"

#include "util/number.h"

enum { BARS = 6, FIRST_REGISTER = 0x10, IS_IO = 1, IS_64_BIT = 4, UNSET = 0x20000000 };

struct window {
    uint64_t start, end, flags;
};

/* False if the device does not say. */
static bool read_windows(struct scan *scan, const struct device *device,
                         struct window windows[BARS])
{
    cleanup(freep) char *text = NULL;

    if (!device->path[0] || root_read_text(scan->root, DEVICE_FILE(device, "resource"), &text) < 0)
        return false;

    char *cursor = text;
    for (int i = 0; i < BARS; i++)
        if (parse_hex(text_next_word(&cursor) ?: "", &windows[i].start) < 0 ||
            parse_hex(text_next_word(&cursor) ?: "", &windows[i].end) < 0 ||
            parse_hex(text_next_word(&cursor) ?: "", &windows[i].flags) < 0)
            return false;
    return true;
}

int64_t bars_size(struct scan *scan, const struct device *device, int bar)
{
    struct window windows[BARS];

    if (!read_windows(scan, device, windows) || !windows[bar].start ||
        windows[bar].end < windows[bar].start)
        return 0;
    return (int64_t)MIN(windows[bar].end - windows[bar].start, (uint64_t)INT64_MAX - 1) + 1;
}

int bars_find_unassigned(struct scan *scan, const struct device *device)
{
    unsigned char header[FIRST_REGISTER + 4 * BARS] = { 0 };
    struct window windows[BARS];

    if (!read_windows(scan, device, windows))
        return -1;
    /* The kernel zeroes the line of a BAR that it gives up on. Only the register still has a type.
     */
    if (!device->pm.suspended)
        root_read_start(scan->root, DEVICE_FILE(device, "config"), header, sizeof header);
    for (int bar = 0; bar < BARS; bar++) {
        unsigned type = header[FIRST_REGISTER + 4 * bar];
        bool is_memory =
            windows[bar].flags ? !(windows[bar].flags & IS_IO) : (type & 0xf) && !(type & IS_IO);

        if (is_memory && (!windows[bar].start || (windows[bar].flags & UNSET)))
            return bar;
        /* The next register is the upper half of this one. */
        bar += !(type & IS_IO) && (type & IS_64_BIT);
    }
    return -1;
}
