/*
 * The tuner that NCCL and RCCL load. Each communicator gets its own rules, which never change after
 * init. Ranks that choose differently deadlock, so a choice depends on the file and the call alone.
 */
#include <strings.h>

#include "tuner/abi.h"
#include "tuner/rules.h"
#include "tuner/values.h"
#include "util/text.h"

#define NAME "hwprobe"
#define DEFAULT_FILE "nccl_tuner.conf"

/* RCCL's tests and people's scripts look for the phrases of NVIDIA's example, under its name. */
#define AS_EXAMPLE "TUNER/ExamplePlugin: "
#define AS_OURSELVES "TUNER/" NAME ": "

#define LOG(tuner, level, subsystems, ...)                                                         \
    ((tuner)->logger ? (tuner)->logger(level, subsystems, "hwprobe-tuner", __LINE__, __VA_ARGS__)  \
                     : (void)0)
#define WARN(tuner, ...) LOG(tuner, NCCL_LEVEL_WARN, NCCL_SUBSYSTEM_ALL, AS_OURSELVES __VA_ARGS__)
#define INFO(tuner, ...) LOG(tuner, NCCL_LEVEL_INFO, NCCL_SUBSYSTEM_TUNING, __VA_ARGS__)
#define ANNOUNCE(tuner, ...)                                                                       \
    LOG(tuner, NCCL_LEVEL_INFO, NCCL_SUBSYSTEM_INIT | NCCL_SUBSYSTEM_TUNING, __VA_ARGS__)

/* Every rank warns for every communicator, so the wrong file must not flood a job's log. */
enum { MOST_WARNINGS = 100 };

struct tuner {
    nccl_logger *logger;
    int nodes, ranks;
    struct rules rules;
    char path[TEXT_SIZE]; /* as it is shown */
    size_t n_warnings;
    unsigned algorithms, protocols; /* a bit for each that the user allows */
};

/* What NCCL offers for one call. */
struct cost_table {
    float *costs;
    int n_algorithms, n_protocols;
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static void complain(void *userdata, int line, const char *why)
{
    struct tuner *tuner = userdata;

    if (tuner->n_warnings++ < MOST_WARNINGS)
        WARN(tuner, "%s: skipped line %d: %s", tuner->path, line, why);
}

/* Without a digest, a file that cannot be read means no rules, as it does to NVIDIA's example. */
static int do_without_file(const struct tuner *tuner, int r, const struct error *error)
{
    if (variable(TUNER_DIGEST_VARIABLE) || r == -ENOMEM) {
        WARN(tuner, "%s; failing, since ranks with other rules would deadlock", error->message);
        return NCCL_SYSTEM_ERROR;
    }
    if (r == -ENOENT && !variable(TUNER_FILE_VARIABLE))
        ANNOUNCE(tuner, AS_OURSELVES "%s; no rules apply", error->message);
    else
        WARN(tuner, "%s; no rules apply", error->message);
    return NCCL_OK;
}

static int load(struct tuner *tuner)
{
    const char *path = variable(TUNER_FILE_VARIABLE) ?: DEFAULT_FILE;
    const char *promised = variable(TUNER_DIGEST_VARIABLE);
    char digest[SHA256_TEXT_SIZE], shown[2 * SHA256_TEXT_SIZE];
    struct error error;

    TEXT_COPY(tuner->path, path);
    ANNOUNCE(tuner, AS_OURSELVES "version " VERSION ", %d ranks on %d nodes, rule file %s",
             tuner->ranks, tuner->nodes, tuner->path);

    int r = rules_load(path, complain, tuner, &error, &tuner->rules, digest);
    if (r < 0)
        return do_without_file(tuner, r, &error);
    if (promised && strcasecmp(promised, digest) != 0) {
        TEXT_COPY(shown, promised);
        WARN(tuner,
             "%s has the digest %s, but " TUNER_DIGEST_VARIABLE
             " is %s; failing, since ranks with other rules would deadlock",
             tuner->path, digest, shown);
        return NCCL_INVALID_USAGE;
    }

    if (tuner->n_warnings > MOST_WARNINGS)
        WARN(tuner, "%s: skipped %zu more lines; `hwprobectl tuner check` lists them all",
             tuner->path, tuner->n_warnings - MOST_WARNINGS);
    ANNOUNCE(tuner, AS_EXAMPLE "Loaded %zu tuning configurations from %s (sha256 %s)",
             tuner->rules.count, tuner->path, digest);
    return NCCL_OK;
}

/* NCCL asks before every collective, so what can never fit is dropped once. */
static void keep_own_rules(struct tuner *tuner)
{
    struct rules *rules = &tuner->rules;
    size_t kept = 0;

    for (size_t i = 0; i < rules->count; i++)
        if (rule_fits_communicator(&rules->items[i], tuner->nodes, tuner->ranks))
            rules->items[kept++] = rules->items[i];
    rules->count = kept;
}

/* By a list such as "Ring,Tree" or "^LL128". NCCL 2.21 has no other form, so none allows a rule. */
static unsigned allowed_by(const char *variable_name, const char *const *names)
{
    const char *list = getenv(variable_name) ?: "^";
    bool excludes = *list == '^';
    unsigned named = 0;

    if (strpbrk(list, ":;"))
        return 0;
    for (list += excludes; *list; list += *list == ',') {
        int length = (int)strcspn(list, ","), index;

        if (value_name(variable_name, TEXT("%.*s", length, list), names, NULL, &index) == 0)
            named |= 1U << index;
        list += length;
    }
    return excludes ? ~named : named;
}

static int finish(void *context)
{
    struct tuner *tuner = context;

    if (tuner)
        rules_clear(&tuner->rules);
    free(tuner);
    return NCCL_OK;
}

static int init_v2(size_t ranks, size_t nodes, nccl_logger *logger, void **ret_context)
{
    struct tuner *tuner = malloc(sizeof *tuner);

    /* NCCL may call finish after a failed init. */
    *ret_context = NULL;
    if (!tuner)
        return NCCL_SYSTEM_ERROR;
    *tuner = (struct tuner){ .logger = logger, .nodes = (int)nodes, .ranks = (int)ranks };
    tuner->algorithms = allowed_by("NCCL_ALGO", algorithm_names);
    tuner->protocols = allowed_by("NCCL_PROTO", protocol_names);

    int status = load(tuner);
    if (status != NCCL_OK) {
        finish(tuner);
        return status;
    }
    keep_own_rules(tuner);
    *ret_context = tuner;
    return NCCL_OK;
}

static int init_v5(void **ret_context, uint64_t communicator, size_t ranks, size_t nodes,
                   nccl_logger *logger, void *nvlink_domains, void *model_constants)
{
    return init_v2(ranks, nodes, logger, ret_context);
}

/* The rule's cell, or NULL if NCCL does not offer it. */
static float *find_cell(const struct tuner *tuner, const struct rule *rule,
                        const struct cost_table *table)
{
    const char *algorithm = algorithm_names[rule->algorithm];
    const char *protocol = protocol_names[rule->protocol];

    if (rule->algorithm >= table->n_algorithms || rule->protocol >= table->n_protocols) {
        INFO(tuner,
             AS_EXAMPLE
             "Algorithm/protocol out of bounds - algo=%s (max %d), proto=%s (max %d), line %d",
             algorithm, table->n_algorithms, protocol, table->n_protocols, rule->line);
        return NULL;
    }

    float *cell = &table->costs[rule->algorithm * table->n_protocols + rule->protocol];
    if (*cell != NCCL_COST_IGNORE)
        return cell;
    INFO(tuner, AS_EXAMPLE "Algorithm/protocol combination [%s][%s] is marked as IGNORE, line %d",
         algorithm, protocol, rule->line);
    return NULL;
}

/* Two formats, so that nothing is formatted unless NCCL is logging. */
#define APPLIED(tuner, rule, call, channels_format, channels)                                      \
    INFO(tuner,                                                                                    \
         AS_EXAMPLE "Applied config for collType=%s, bytes=%zu, pipeOps=%d, regBuff=%d: "          \
                    "algo=%s, proto=%s, channels=" channels_format                                 \
                    " (nodes=%d, ranks=%d), line %d",                                              \
         collective_names[(rule)->collective], (size_t)(call)->bytes, (call)->pipe_ops,            \
         (call)->reg_buff, algorithm_names[(rule)->algorithm], protocol_names[(rule)->protocol],   \
         channels, (rule)->nodes, (rule)->ranks, (rule)->line)

/* Applies the first rule that fits and is on offer, and returns it. Else nothing is touched. */
static const struct rule *apply(const struct tuner *tuner, struct call *call,
                                const struct cost_table *table, int *channels)
{
    if (!tuner || !table->costs)
        return NULL;
    call->nodes = tuner->nodes;
    call->ranks = tuner->ranks;

    for (size_t i = 0; i < tuner->rules.count; i++) {
        const struct rule *rule = &tuner->rules.items[i];
        float *cell = rule_misfit(rule, call) == FITS ? find_cell(tuner, rule, table) : NULL;

        if (!cell)
            continue;
        *cell = NCCL_COST_CHOSEN;
        if (rule->channels == ANY) {
            APPLIED(tuner, rule, call, "%s", "default");
        } else {
            *channels = rule->channels;
            APPLIED(tuner, rule, call, "%d", rule->channels);
        }
        return rule;
    }
    return NULL;
}

static int choose_v4(void *context, int collective, size_t bytes, int pipe_ops, float *costs,
                     int n_algorithms, int n_protocols, int reg_buff, int *channels)
{
    struct call call = { bytes, collective, .pipe_ops = pipe_ops, .reg_buff = reg_buff != 0 };

    apply(context, &call, &(struct cost_table){ costs, n_algorithms, n_protocols }, channels);
    return NCCL_OK;
}

static int choose_v3(void *context, int collective, size_t bytes, int pipe_ops, float *costs,
                     int n_algorithms, int n_protocols, int *channels)
{
    return choose_v4(context, collective, bytes, pipe_ops, costs, n_algorithms, n_protocols, 0,
                     channels);
}

static bool v2_offers(const struct tuner *tuner, const struct rule *rule, bool has_collnet,
                      bool has_nvls)
{
    if (!rule_is_implemented(rule) || !(tuner->algorithms >> rule->algorithm & 1) ||
        !(tuner->protocols >> rule->protocol & 1))
        return false;
    if (rule->algorithm == COLLNET_DIRECT || rule->algorithm == COLLNET_CHAIN)
        return has_collnet && rule->protocol == SIMPLE;
    if (rule->algorithm == NVLS_TREE)
        return has_nvls && tuner->nodes > 1;
    if (rule->algorithm == NVLS)
        return has_nvls && (tuner->nodes == 1 || (has_collnet && rule->collective == ALLREDUCE));
    return true;
}

/* Version 2 shows no table and runs whatever it is told, so we make the table. It predates PAT. */
static int choose_v2(void *context, int collective, size_t bytes, int has_collnet, int has_nvls,
                     int pipe_ops, int *algorithm, int *protocol, int *channels)
{
    struct call call = { bytes, collective, .pipe_ops = pipe_ops };
    float costs[PAT * N_PROTOCOLS];

    if (!context)
        return NCCL_OK;
    for (int i = 0; i < PAT * N_PROTOCOLS; i++) {
        struct rule cell = { .collective = collective,
                             .algorithm = i / N_PROTOCOLS,
                             .protocol = i % N_PROTOCOLS };

        costs[i] = v2_offers(context, &cell, has_collnet, has_nvls) ? 1 : NCCL_COST_IGNORE;
    }

    const struct rule *rule =
        apply(context, &call, &(struct cost_table){ costs, PAT, N_PROTOCOLS }, channels);
    if (rule) {
        *algorithm = rule->algorithm;
        *protocol = rule->protocol;
    }
    return NCCL_OK;
}

const struct nccl_tuner_v2 ncclTunerPlugin_v2 = { NAME, init_v2, choose_v2, finish };
const struct nccl_tuner_v3 ncclTunerPlugin_v3 = { NAME, init_v2, choose_v3, finish };
const struct nccl_tuner_v4 ncclTunerPlugin_v4 = { NAME, init_v2, choose_v4, finish };
const struct nccl_tuner_v5 ncclTunerPlugin_v5 = { NAME, init_v5, choose_v4, finish };
const struct nccl_tuner_v6 ncclTunerPlugin_v6 = { NAME, init_v5, choose_v4, finish, NULL };
