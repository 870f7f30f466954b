#include "cli/diagnose/outside.h"

#include <ctype.h>
#include <limits.h>
#include <signal.h>
#include <sys/resource.h>

#include "util/file.h"

#define QUESTION_USEC (20 * USEC_PER_SEC)

static uint64_t chosen_timeout_usec;
static char scratch[PATH_MAX];

int outside_begin(struct cli *cli)
{
    /* Crashes are among the things we look for, and must not litter the user's folder. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    child_leave_nothing(outside_end);
    return cli_option_time(cli, "timeout", "1ms", NULL, &chosen_timeout_usec);
}

/* So that `doctor | head` ends us only once the scratch folder is gone. */
static void hold_sigpipe(int how)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigprocmask(how, &signals, NULL);
}

void outside_end(void)
{
    outside_progress(NULL);
    if (*scratch)
        file_remove_tree(scratch);
    *scratch = '\0';
    hold_sigpipe(SIG_UNBLOCK);
}

void outside_out_of_memory(void)
{
    outside_end();
    cli_say("out of memory");
    exit(EXIT_FAILURE);
}

uint64_t outside_timeout(uint64_t usual_usec)
{
    return chosen_timeout_usec ?: usual_usec ?: QUESTION_USEC;
}

void outside_progress(const char *what)
{
    if (isatty(STDERR_FILENO) && !streq(getenv("TERM"), "dumb"))
        fprintf(stderr, "\r\033[K%s%s", what ?: "", what ? "..." : "");
}

const char *outside_scratch(void)
{
    const char *parent = getenv("TMPDIR");

    if (*scratch)
        return scratch;
    TEXT_FORMAT(scratch, "%s/hwprobe-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    hold_sigpipe(SIG_BLOCK);
    if (mkdtemp(scratch))
        return scratch;
    *scratch = '\0';
    return NULL;
}

void answer_clear(struct answer *answer)
{
    free(answer->text);
    *answer = (struct answer){ 0 };
}

static void drop_nuls_and_colours(char *text, size_t size)
{
    char *out = text;

    for (const char *in = text; in < text + size; in++) {
        if (startswith(in, "\033["))
            in += 2 + strspn(in + 2, "0123456789;?");
        else if (*in)
            *out++ = *in;
    }
    *out = '\0';
}

static void word_problem(struct answer *answer, uint64_t timeout_usec)
{
    enum { SIGNALLED = 128 };

    if (answer->code == -ENOENT)
        TEXT_COPY(answer->problem, "not found");
    else if (answer->code == -ETIMEDOUT)
        TEXT_FORMAT(answer->problem, "did not end within %g s",
                    (double)timeout_usec / USEC_PER_SEC);
    else if (answer->code == -EFBIG)
        TEXT_COPY(answer->problem, "printed more than 1 MiB");
    else if (answer->code < 0)
        TEXT_FORMAT(answer->problem, "cannot be run: %s", strerror(-answer->code));
    else if (answer->status > SIGNALLED && answer->status < SIGNALLED + 32)
        TEXT_FORMAT(answer->problem, "crashed (%s)", strsignal(answer->status - SIGNALLED));
    else if (answer->status)
        TEXT_FORMAT(answer->problem, "exited with status %d", answer->status);
}

bool outside_run(struct child_request request, struct answer *answer)
{
    struct child_result result;

    answer_clear(answer);
    request.timeout_usec = outside_timeout(request.timeout_usec);
    answer->code = child_run(&request, &result);
    if (!result.output)
        outside_out_of_memory();
    drop_nuls_and_colours(result.output, result.size);
    answer->text = result.output;
    answer->status = result.status;
    word_problem(answer, request.timeout_usec);
    return !*answer->problem;
}

bool outside_ask(const char *const *argv, struct answer *answer)
{
    return outside_run((struct child_request){ argv }, answer);
}

json_object *answer_facts(const struct answer *answer)
{
    static const char mark[] = "\nhwprobe: ";
    json_object *facts = json_object_new_object();
    struct error unused;

    for (const char *at = answer->text; facts && (at = strstr(at, mark));) {
        at += strlen(mark);

        cleanup(freep) char *line = strndup(at, strcspn(at, "\n"));
        cleanup(doc_freep) json_object *part = NULL;
        if (!line || doc_parse(line, &unused, &part) < 0 ||
            !json_object_is_type(part, json_type_object))
            continue;
        json_object_object_foreach (part, key, value)
            doc_set(facts, key, json_object_get(value));
    }
    return facts;
}

char *first_words(char buffer[TEXT_SIZE], const char *text)
{
    const char *start = text;

    for (; *text && !isalpha((unsigned char)*text); text++)
        if (*text == '\n')
            start = text + 1;

    size_t length = *text ? strcspn(start, "\n") : 0;
    /* Cut between words: half of a URL or a secret could no longer be known for what it is. */
    if (length >= TEXT_SIZE / 2)
        for (length = TEXT_SIZE / 2; length && start[length] != ' ';)
            length--;
    text_copy(buffer, TEXT_SIZE, text_trim(TEXT("%.*s", (int)length, start)));
    return buffer;
}
