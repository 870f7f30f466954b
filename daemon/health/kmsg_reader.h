/*
 * Follows the kernel's log into the health state: through hwprobe-klog's socket, or failing that
 * from /dev/kmsg, which the daemon's own unit may not open; in a snapshot, from that file as it
 * grows.
 */
#pragma once

#include "daemon/machine.h"

struct kmsg_reader {
    struct machine *machine;
    /* `is_news`: a finding opened or cleared. `is_grave`: and the hardware may have more to say. */
    void (*on_entry)(void *userdata, bool is_news, bool is_grave);
    void *userdata;

    struct kmsg_stream *stream; /* NULL while it does not follow */
    enum { FROM_SOCKET, FROM_DEVICE, FROM_FILE } kind;
    bool is_reading_back;
    struct log_mark taken; /* what the health state had when the stream was opened */
    sd_event_source *source;
    sd_event_source *file_watch;
    sd_event_source *turn_timer; /* for the rest of a flood */
    bool has_complained;
};

/* The first three members are set by the caller. */
int kmsg_reader_init(struct kmsg_reader *reader);
void kmsg_reader_clear(struct kmsg_reader *reader);

/*
 * After each scan: starts or stops as the devices call for, and reads what there is. With `wait` it
 * returns only when it has read back, or has given up waiting for that.
 */
void kmsg_reader_follow(struct kmsg_reader *reader, bool wait);
