/* Lines of JSON over a socket, in both directions, without ever waiting. */
#pragma once

#include "model/doc.h"

struct channel_buffer {
    char *data;
    size_t start, end;
};

struct channel {
    int fd;
    struct channel_buffer input, output;
    size_t searched; /* of the input, for a newline */
};

void channel_clear(struct channel *channel);

/* Queues the message, and sends what the socket takes. */
int channel_send(struct channel *channel, json_object *message);

/* Sends more of the queue. Returns whether some is left. */
bool channel_flush(struct channel *channel);

/* 1 and a message, 0 if no whole one has come, -EPIPE at the end, and -EBADMSG for what is none. */
int channel_receive(struct channel *channel, json_object **ret_message);
