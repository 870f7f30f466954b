/* The lines between the monitor and its worker, and the worker's side. Replies are in
 * fuzz_machine.c. */
#include <stdio.h>
#include <sys/socket.h>

#include "device/ports.h"
#include "monitor/channel.h"
#include "monitor/handlers.h"
#include "monitor/kernel_sample.h"
#include "tests/fuzz/fuzz.h"

/* What a channel makes of bytes that come `piece` at a time: a line for each message or refusal. */
static char *receive_all(const char *data, size_t size, size_t piece)
{
    char *heard = NULL;
    size_t length;
    int ends[2], r;
    FILE *out = open_memstream(&heard, &length);

    require(out && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);

    cleanup(channel_clear) struct channel channel = { ends[0] };
    for (size_t at = 0; at < size; at += piece) {
        require(write(ends[1], data + at, MIN(piece, size - at)) > 0);
        for (json_object *message = NULL; (r = channel_receive(&channel, &message));
             doc_replace(&message, NULL)) {
            require(r == 1 || r == -EBADMSG);
            fprintf(out, "%s\n", r == 1 ? doc_format(message) : "refused");
        }
    }
    close(ends[1]);
    require(channel_receive(&channel, &(json_object *){ NULL }) == -EPIPE && fclose(out) == 0);
    return heard;
}

static size_t count_lines(const char *data, size_t size)
{
    size_t count = 0;

    while (size)
        count += data[--size] == '\n';
    return count;
}

/* However the bytes are cut up, each whole line is one message or one refusal, and the same one. */
FUZZ(channel)
{
    cleanup(freep) char *whole = receive_all(text, size, 16 * KIB),
                        *cut = receive_all(text, size, 1 + size % 37);

    require(streq(whole, cut) && count_lines(whole, strlen(whole)) == count_lines(text, size));
}

static bool allow_step(struct worker_call *call, const char *name, uint64_t usec)
{
    return true;
}

static void check_reply(json_object *request, json_object *reply)
{
    require(reply && doc_int(reply, "seq") == doc_int(request, "seq"));
    require(is_all_harmless(reply));
    if (doc_get(reply, "error"))
        require(doc_int(reply, "error") < 0 && *doc_string(reply, "message"));
    else if (doc_is(request, "type", "scan"))
        require(doc_get(reply, "profile"));
    else
        require(doc_get(reply, "sensors") || doc_bool(reply, "lost") || doc_get(request, "skip"));
}

/* Before the tree, each line is a request. The monitor repairs its strings before it sends any. */
FUZZ(request)
{
    cleanup(tree_remove) struct tree tree = { 0 };
    cleanup(handlers_clear) struct handlers handlers = HANDLERS_INIT;

    tree_make(text, &tree);
    for (char *line; tree.root && (line = text_next_line(&text));) {
        cleanup(doc_freep) json_object *request = json_tokener_parse(line), *reply = NULL;
        struct worker_call call = { .root = tree.root, request, .announce = allow_step };

        if (!request || !is_all_harmless(request))
            continue;
        reply = handlers_answer(&handlers, &call, NULL);
        check_reply(request, reply);
    }
}

FUZZ(ports)
{
    static const struct device nic = { .name = "a", .for_jobs = true };
    cleanup(tree_remove) struct tree tree = { 0 };

    tree_make(text, &tree);
    if (!tree.root)
        return;

    cleanup(doc_freep) json_object *none = json_object_new_array(),
                                   *first = ports_read(tree.root, &nic, none),
                                   *second = ports_read(tree.root, &nic, first),
                                   *once = ports_read(tree.root, &nic, NULL);

    /* The same files give the same ports, whether they are polled or read once. */
    require(first && json_object_equal(first, second) && is_all_harmless(first));
    require(doc_length(first) <= MOST_PORTS && doc_length(once) == doc_length(first));
    DOC_FOREACH (port, first) {
        json_object *same = doc_at(once, (size_t)doc_int(port, "number") - 1);

        require(same && streq(doc_string(same, "state"), doc_string(port, "state")));
        require(!doc_get(port, "rate_mbps") ||
                (port_is_active(port) && doc_int(port, "rate_mbps") > 0));
    }
}
