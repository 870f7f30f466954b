#include "monitor/channel.h"

#include <string.h>
#include <sys/socket.h>

enum { LIMIT_MESSAGE = 64 * MIB, CHUNK = 16 * KIB };

static void buffer_clear(struct channel_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct channel_buffer){ 0 };
}

static int buffer_append(struct channel_buffer *buffer, const char *data, size_t size)
{
    char *grown = buffer->end < LIMIT_MESSAGE ? realloc(buffer->data, buffer->end + size) : NULL;

    if (!grown)
        return -ENOMEM;
    memcpy(grown + buffer->end, data, size);
    buffer->data = grown;
    buffer->end += size;
    return 0;
}

void channel_clear(struct channel *channel)
{
    closep(&channel->fd);
    buffer_clear(&channel->input);
    buffer_clear(&channel->output);
    *channel = (struct channel){ .fd = -1 };
}

bool channel_flush(struct channel *channel)
{
    struct channel_buffer *output = &channel->output;

    while (output->start < output->end) {
        ssize_t sent = send(channel->fd, output->data + output->start, output->end - output->start,
                            MSG_DONTWAIT | MSG_NOSIGNAL);

        /* That the other side has gone shows when it is listened to. */
        if (sent < 0 && errno != EAGAIN && errno != EINTR)
            break;
        if (sent < 0)
            return true;
        output->start += (size_t)sent;
    }
    buffer_clear(output);
    return false;
}

int channel_send(struct channel *channel, json_object *message)
{
    const char *line = doc_format(message);
    int r = line ? buffer_append(&channel->output, line, strlen(line))
                       ?: buffer_append(&channel->output, "\n", 1)
                 : -ENOMEM;

    channel_flush(channel);
    return r;
}

int channel_receive(struct channel *channel, json_object **ret_message)
{
    struct channel_buffer *input = &channel->input;
    char chunk[CHUNK], *newline;

    while (!(newline = input->data ? memchr(input->data + channel->searched, '\n',
                                            input->end - channel->searched)
                                   : NULL)) {
        ssize_t got = recv(channel->fd, chunk, sizeof chunk, MSG_DONTWAIT);

        channel->searched = input->end;
        if (got <= 0)
            return got < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -EPIPE;
        if (buffer_append(input, chunk, (size_t)got) < 0)
            return -ENOMEM;
    }

    *newline = '\0';
    json_object *message = json_tokener_parse(input->data + input->start);
    channel->searched = input->start = (size_t)(newline + 1 - input->data);
    if (input->start == input->end) {
        buffer_clear(input);
        channel->searched = 0;
    }
    if (!message)
        return -EBADMSG;
    *ret_message = message;
    return 1;
}
