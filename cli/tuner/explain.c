/* tuner explain: the plugin's walk through the rules for one call, told step by step. */
#include <inttypes.h>
#include <limits.h>

#include "cli/tuner/tuner.h"
#include "tuner/values.h"

/* `fallback` is ANY for an option that has to be given. */
static int read_option(struct cli *cli, const char *name, int fallback, int least, int most,
                       int *ret_value)
{
    struct error *error = &cli->error;
    const char *text = cli_option(cli, name);
    int value = fallback;

    if (!text && fallback == ANY)
        return error_set(error, -EINVAL, "tuner explain needs --%s N, since rules depend on it",
                         name);
    if (text && (value_count(name, text, most, error, &value) < 0 || value < least))
        return error_set(error, -EINVAL, "--%s is a number from %d to %d, not \"%s\"", name, least,
                         most, text);
    *ret_value = value;
    return 0;
}

static int read_call(struct cli *cli, const char *collective, const char *size, struct call *call)
{
    struct error *error = &cli->error;

    if (value_name("collective", collective, collective_names, error, &call->collective) < 0 ||
        value_size("size", size, error, &call->bytes) < 0 ||
        read_option(cli, "ranks", ANY, 1, INT_MAX, &call->ranks) < 0 ||
        read_option(cli, "nodes", ANY, 1, call->ranks, &call->nodes) < 0 ||
        read_option(cli, "pipe-ops", 1, 0, INT_MAX, &call->pipe_ops) < 0)
        return -EINVAL;
    return read_option(cli, "reg-buff", 0, 0, 1, &call->reg_buff);
}

/* "64K" where that is exact, as a rule file may have it. */
static const char *format_bytes(uint64_t bytes, char buffer[32])
{
    static const char *const units[] = { "", "K", "M", "G", "T" };
    size_t unit = 0;

    for (; bytes && bytes % KIB == 0 && unit + 1 < ELEMENTS(units); unit++)
        bytes /= KIB;
    return text_format(buffer, 32, "%" PRIu64 "%s", bytes, units[unit]);
}
#define BYTES(bytes) format_bytes(bytes, (char[32]){ 0 })

static void describe_sizes(const struct rule *rule, char buffer[TEXT_SIZE])
{
    if (rule->max_bytes != UINT64_MAX)
        text_format(buffer, TEXT_SIZE, "sizes %s to %s", BYTES(rule->min_bytes),
                    BYTES(rule->max_bytes));
    else if (rule->min_bytes)
        text_format(buffer, TEXT_SIZE, "sizes from %s", BYTES(rule->min_bytes));
    else
        text_format(buffer, TEXT_SIZE, "any size");
}

/* What the rule asks for in the one respect that it does not fit, or in all if it fits. */
static const char *describe_terms(const struct rule *rule, enum misfit misfit,
                                  char buffer[TEXT_SIZE])
{
    const struct {
        enum misfit misfit;
        int value;
        const char *text;
    } terms[] = {
        { OTHER_RANKS, rule->ranks, TEXT("%d rank%s", rule->ranks, PLURAL(rule->ranks)) },
        { OTHER_NODES, rule->nodes, TEXT("%d node%s", rule->nodes, PLURAL(rule->nodes)) },
        { OTHER_PIPE_OPS, rule->pipe_ops, TEXT("pipe_ops %d", rule->pipe_ops) },
        { OTHER_REG_BUFF, rule->reg_buff, TEXT("reg_buff %d", rule->reg_buff) },
    };

    *buffer = '\0';
    if (misfit == FITS || misfit == OTHER_SIZE)
        describe_sizes(rule, buffer);
    FOREACH (term, terms)
        if (term->value != ANY && (misfit == FITS || misfit == term->misfit))
            text_append(buffer, TEXT_SIZE, ", ", term->text);
    return buffer;
}

static int add_step(json_object *answer, const struct rule *rule, const char *verdict,
                    const char *why)
{
    json_object *step = doc_append_record(answer, "steps");

    int r = doc_set_int(step, "line", rule->line) ?: doc_set_string(step, "verdict", verdict);
    return r ?: doc_set_string(step, "why", why);
}

static int add_choice(json_object *answer, const struct rule *rule)
{
    json_object *choice = doc_append_record(answer, "choices");

    int r = doc_set_int(choice, "line", rule->line);
    r = r ?: doc_set_string(choice, "algorithm", algorithm_names[rule->algorithm]);
    r = r ?: doc_set_string(choice, "protocol", protocol_names[rule->protocol]);
    r = r ?: doc_set_known_int(choice, "channels", rule->channels);
    return r ?: doc_set_bool(choice, "depends_on_hardware", rule_depends_on_hardware(rule));
}

/* Goes on past a rule that the hardware may not offer, to show what happens then. */
static int walk(const struct rules *rules, const struct call *call, json_object *answer)
{
    bool tried[N_ALGORITHMS][N_PROTOCOLS] = { 0 };
    char terms[TEXT_SIZE];
    int r = 0;

    for (size_t i = 0; i < rules->count && r == 0; i++) {
        const struct rule *rule = &rules->items[i];
        enum misfit misfit = rule_misfit(rule, call);

        if (misfit == OTHER_COLLECTIVE)
            continue;
        describe_terms(rule, misfit, terms);
        if (misfit != FITS) {
            r = add_step(answer, rule, "no_match", TEXT("no match: it is for %s", terms));
        } else if (!rule_is_implemented(rule)) {
            r = add_step(answer, rule, "passed_over",
                         TEXT("passed over: %s", NOT_IMPLEMENTED(rule)));
        } else if (tried[rule->algorithm][rule->protocol]) {
            r = add_step(answer, rule, "passed_over",
                         TEXT("passed over: an earlier match asks for %s too", CELL_NAME(rule)));
        } else {
            tried[rule->algorithm][rule->protocol] = true;
            r = add_step(answer, rule, "match", TEXT("matches: it is for %s", terms))
                    ?: add_choice(answer, rule);
            if (!rule_depends_on_hardware(rule))
                break;
        }
    }
    return r;
}

static void print_choices(json_object *choices)
{
    const char *last_words = "No rule applies, so NCCL chooses.\n";

    DOC_FOREACH (choice, choices) {
        bool depends = doc_bool(choice, "depends_on_hardware");
        int channels = (int)doc_int(choice, "channels");

        printf("%s %d wins%s: %s/%s, %s.\n",
               choice == doc_at(choices, 0) ? "Line" : "Otherwise line",
               (int)doc_int(choice, "line"), depends ? " if the hardware allows" : "",
               doc_string(choice, "algorithm"), doc_string(choice, "protocol"),
               channels ? TEXT("%d channel%s", channels, PLURAL(channels)) : "default channels");
        last_words = depends ? "Otherwise NCCL chooses.\n" : "";
    }
    fputs(last_words, stdout);
}

static void print_text(const struct call *call, json_object *answer)
{
    printf("%s of %" PRIu64 " bytes, %d rank%s on %d node%s, pipe_ops %d, reg_buff %d\n",
           collective_names[call->collective], call->bytes, call->ranks, PLURAL(call->ranks),
           call->nodes, PLURAL(call->nodes), call->pipe_ops, call->reg_buff);
    DOC_FOREACH (step, doc_get(answer, "steps"))
        printf("  line %d: %s\n", (int)doc_int(step, "line"), doc_string(step, "why"));
    if (call->ranks == 1)
        puts("  NCCL asks no tuner when there is only one rank");
    else if (!doc_length(doc_get(answer, "steps")))
        printf("  the file has no rule for %s\n", collective_names[call->collective]);
    print_choices(doc_get(answer, "choices"));
}

int tuner_explain(struct cli *cli, char **arguments, size_t count)
{
    cleanup(doc_freep) json_object *answer = json_object_new_object();
    cleanup(rules_clear) struct rules rules = { 0 };
    char digest[SHA256_TEXT_SIZE];
    struct call call = { 0 };

    if (read_call(cli, arguments[1], arguments[2], &call) < 0)
        return cli_misuse(cli, "%s", cli->error.message);

    int r = tuner_load(cli, arguments[0], &rules, digest);
    if (r < 0)
        return cli_error(cli, r);

    keep_error(&r, doc_set(answer, "choices", json_object_new_array()));
    keep_error(&r, doc_set(answer, "steps", json_object_new_array()));
    if (r < 0 || (call.ranks > 1 && walk(&rules, &call, answer) < 0))
        return cli_error(cli, -ENOMEM);
    if (cli->json)
        return cli_print_json(cli, answer);
    print_text(&call, answer);
    return EXIT_SUCCESS;
}
