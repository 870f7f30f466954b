/* The verbs `run` and `env`. */
#include "cli/run/claim_holder.h"
#include "cli/run/job.h"
#include "cli/run/queue.h"
#include "cli/run/waiter.h"
#include "model/env.h"

static int become(struct cli *cli, const struct strv *variables, char **words, size_t count)
{
    cleanup(freep) char **argv = calloc(count + 1, sizeof *argv);

    if (!argv)
        return cli_fail(cli, "out of memory");
    memcpy(argv, words, count * sizeof *argv);
    STRV_FOREACH (variable, variables)
        if (setenv(TEXT("%.*s", (int)strcspn(variable, "="), variable), strchr(variable, '=') + 1,
                   1))
            return cli_fail(cli, "out of memory");
    execvp(argv[0], argv);
    return cli_cannot_run(argv[0], negative_errno());
}

static int start_holder(struct job *job)
{
    cleanup(strv_clear) struct strv names = { 0 };
    int r = 0;

    for (size_t i = 0; i < job->count; i++)
        keep_error(&r, strv_add(&names, claim_name(job->chosen[i]->device)));
    return r ?: claim_holder_start(&job->claim, &names);
}

static int run_command(struct cli *cli)
{
    cleanup(job_clear) struct job job = JOB_INIT;
    cleanup(strv_clear) struct strv variables = { 0 };
    size_t command_words = MIN(cli->after_dashes, cli->arguments.count);
    size_t selector_words = cli->arguments.count - command_words;
    const char *timeout = cli_option(cli, "timeout");
    struct error words;
    uint64_t usec = 0;

    if (!command_words)
        return cli_misuse(cli, "give a command after --, as in: hwprobectl run cuda -- ./train");
    int status = cli_option_time(cli, "timeout", "0", NULL, &usec);
    if (status)
        return status;

    uint64_t deadline = timeout ? now_usec(CLOCK_MONOTONIC) + usec : UINT64_MAX;
    int r = job_read(cli, selector_words, &job);
    if (r == 0)
        r = timeout || cli_option(cli, "wait") ? job_wait_and_claim(cli, &job, deadline)
                                               : job_claim(cli, &job);
    if (r == 0) {
        job_describe_lack(&job, &words);
        queue_leave(&job);
        return cli_fail(cli, "%s%s%s", timeout ? "timed out: " : "", words.message,
                        !timeout && job_count(&job, STANDING_TAKEN) >= job.count
                            ? "; to queue, add --wait"
                            : "");
    }
    if (r < 0 || (r = job_variables(&job, &variables)) < 0)
        return cli_error(cli, r);

    /* This ends the library's helpers, which the command would take for children of its own. */
    hwprobe_free(steal(cli->context));
    if ((r = start_holder(&job)) < 0)
        return cli_fail(cli, "cannot start the process that keeps the claims: %s", strerror(-r));
    if (cli_option(cli, "bind"))
        job_bind(&job);
    queue_leave(&job);

    /* Not that of a `run` around this one. */
    unsetenv("HWPROBE_MEM_BYTES");
    return become(cli, &variables, cli->arguments.items + selector_words, command_words);
}

static int print_variables(struct cli *cli, const struct strv *variables)
{
    cleanup(doc_freep) json_object *object = json_object_new_object();
    cleanup(freep) char *text = env_format_variables(variables);
    int r = text ? 0 : -ENOMEM;

    STRV_FOREACH (variable, variables)
        keep_error(&r, doc_set_string(object, TEXT("%.*s", (int)strcspn(variable, "="), variable),
                                      strchr(variable, '=') + 1));
    if (r < 0)
        return cli_error(cli, r);
    if (cli->json)
        return cli_print_json(cli, object);
    fputs(text, stdout);
    return EXIT_SUCCESS;
}

static int run_env(struct cli *cli)
{
    cleanup(job_clear) struct job job = JOB_INIT;
    cleanup(strv_clear) struct strv variables = { 0 };
    struct error words;

    int r = job_read(cli, cli->arguments.count, &job) ?: job_choose(cli, &job);
    if (r == 0)
        return cli_fail(cli, "%s", job_describe_lack(&job, &words));
    if (r > 0)
        r = job_variables(&job, &variables);
    return r < 0 ? cli_error(cli, r) : print_variables(cli, &variables);
}

const struct verb verb_run = { "run",
                               run_command,
                               .most_arguments = SIZE_MAX,
                               .runs_command = true,
                               .like_env = true,
                               .skip_sensors = true,
                               .skip_windows = true,
                               .takes_readings = true };

const struct verb verb_env = { "env",
                               run_env,
                               .most_arguments = SIZE_MAX,
                               .like_env = true,
                               .skip_sensors = true,
                               .skip_windows = true,
                               .takes_readings = true };
