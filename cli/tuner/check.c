/* tuner check: the rows of a rule file that do not do what they seem to. */
#include <inttypes.h>

#include "cli/tuner/cover.h"
#include "cli/tuner/tuner.h"

enum kind { BAD_ROW, NEVER_MATCHES, HIDDEN, NO_RULE, NOTE };

static const struct {
    const char *name, *label;
} kinds[] = {
    [BAD_ROW] = { "bad_row", "bad row" }, [NEVER_MATCHES] = { "never_matches", "never matches" },
    [HIDDEN] = { "hidden", "hidden" },    [NO_RULE] = { "no_rule", "no rule" },
    [NOTE] = { "note", "note" },
};

struct rule_problem {
    int line;
    enum kind kind;
    char *message;
};

struct rule_problems {
    struct rule_problem *items;
    size_t count, n_problems;
    bool lacked_memory;
};

static void findings_clear(struct rule_problems *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        free(findings->items[i].message);
    free(findings->items);
}

static void add(struct rule_problems *findings, int line, enum kind kind, const char *message)
{
    cleanup(freep) char *copy = strdup(message);

    if (!copy || array_grow(&findings->items, findings->count, sizeof *findings->items) < 0) {
        findings->lacked_memory = true;
        return;
    }
    findings->items[findings->count++] = (struct rule_problem){ line, kind, steal(copy) };
    findings->n_problems += kind != NOTE;
}

static void add_bad_row(void *findings, int line, const char *why)
{
    add(findings, line, BAD_ROW, why);
}

/* NULL if some call can match. */
static const char *why_never(const struct rule *rule, char buffer[TEXT_SIZE])
{
    if (rule->min_bytes > rule->max_bytes)
        return text_format(buffer, TEXT_SIZE, "min_bytes %" PRIu64 " is above max_bytes %" PRIu64,
                           rule->min_bytes, rule->max_bytes);
    if (rule->nodes == 0 || rule->ranks == 0)
        return "no job has 0 nodes or 0 ranks; -1 means any";
    if (rule->ranks == 1)
        return "NCCL asks no tuner when there is only one rank";
    if (rule->ranks != ANY && rule->nodes > rule->ranks)
        return text_format(buffer, TEXT_SIZE,
                           "%d ranks cannot span %d nodes; nodes come before ranks", rule->ranks,
                           rule->nodes);
    if (!rule_is_implemented(rule))
        return text_format(buffer, TEXT_SIZE, "%s", NOT_IMPLEMENTED(rule));
    return NULL;
}

static const char *name_lines(const struct culprits *culprits, char buffer[TEXT_SIZE])
{
    text_format(buffer, TEXT_SIZE, "line%s %d", PLURAL(culprits->count), culprits->lines[0]);
    for (size_t i = 1; i < culprits->count; i++)
        text_append(buffer, TEXT_SIZE, i + 1 < culprits->count || culprits->more ? ", " : " and ",
                    TEXT("%d", culprits->lines[i]));
    if (culprits->more)
        text_append(buffer, TEXT_SIZE, " and ", "others");
    return buffer;
}

static void judge(const struct rule *rule, struct cover *earlier, struct rule_problems *findings)
{
    struct culprits culprits;
    char buffer[TEXT_SIZE];

    const char *never = why_never(rule, buffer);
    if (never) {
        add(findings, rule->line, NEVER_MATCHES, never);
        return;
    }

    enum coverage coverage = cover_judge(earlier, rule, &culprits);
    if (coverage == COVER_HIDDEN)
        add(findings, rule->line, HIDDEN,
            TEXT("every call that it fits is taken by %s", name_lines(&culprits, buffer)));
    else if (coverage == COVER_FALLBACK)
        add(findings, rule->line, NOTE,
            TEXT("a fallback, hidden by %s unless the hardware lacks what is asked for there",
                 name_lines(&culprits, buffer)));
    else if (rule->channels > MOST_CHANNELS_NCCL)
        add(findings, rule->line, NOTE,
            TEXT("only RCCL has more than %d channels", MOST_CHANNELS_NCCL));
    findings->lacked_memory |= cover_add(earlier, rule) < 0;
}

static int by_line(const void *left, const void *right)
{
    const struct rule_problem *a = left, *b = right;

    return a->line - b->line;
}

static int print_json(struct cli *cli, const char *path, const struct rules *rules,
                      const char *digest, const struct rule_problems *findings)
{
    cleanup(doc_freep) json_object *report = json_object_new_object();
    int r = 0;

    keep_error(&r, doc_set_string(report, "file", path));
    keep_error(&r, doc_set_string(report, "sha256", digest));
    keep_error(&r, doc_set_int(report, "rules", (int64_t)rules->count));
    keep_error(&r, doc_set_int(report, "problems", (int64_t)findings->n_problems));
    keep_error(&r, doc_set(report, "findings", json_object_new_array()));
    for (size_t i = 0; i < findings->count; i++) {
        json_object *item = doc_append_record(report, "findings");

        keep_error(&r, doc_set_int(item, "line", findings->items[i].line));
        keep_error(&r, doc_set_string(item, "kind", kinds[findings->items[i].kind].name));
        keep_error(&r, doc_set_string(item, "message", findings->items[i].message));
    }
    return cli_print_json(cli, r < 0 ? NULL : report);
}

static void print_text(const char *path, const struct rules *rules,
                       const struct rule_problems *findings)
{
    char shown[TEXT_SIZE];

    TEXT_COPY(shown, path);
    for (size_t i = 0; i < findings->count; i++) {
        const struct rule_problem *finding = &findings->items[i];

        printf("%s:%d: %s: %s\n", shown, finding->line, kinds[finding->kind].label,
               finding->message);
    }
    printf("%s: %zu rule%s, %zu problem%s\n", shown, rules->count, PLURAL(rules->count),
           findings->n_problems, PLURAL(findings->n_problems));
}

int tuner_check(struct cli *cli, char **arguments, size_t count)
{
    cleanup(findings_clear) struct rule_problems findings = { 0 };
    cleanup(rules_clear) struct rules rules = { 0 };
    cleanup(cover_clear) struct cover earlier = { 0 };
    const char *path = arguments[0];
    char digest[SHA256_TEXT_SIZE];

    int r = rules_load(path, add_bad_row, &findings, &cli->error, &rules, digest);
    if (r < 0)
        return cli_error(cli, r);
    for (size_t i = 0; i < rules.count; i++)
        judge(&rules.items[i], &earlier, &findings);
    if (!rules.count && !findings.count)
        add(&findings, 1, NO_RULE, "the file has no rule, so the tuner would change nothing");
    if (findings.lacked_memory)
        return cli_error(cli, -ENOMEM);
    if (findings.count)
        qsort(findings.items, findings.count, sizeof *findings.items, by_line);

    if (!cli->json)
        print_text(path, &rules, &findings);
    else if (print_json(cli, path, &rules, digest, &findings) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    return findings.n_problems ? EXIT_FAILURE : EXIT_SUCCESS;
}
