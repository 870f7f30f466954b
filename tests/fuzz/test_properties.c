/* Properties, tried on random cases. The seed is fixed, unless $HWPROBE_TEST_SEED gives another. */
#include <inttypes.h>
#include <stdio.h>

#include "model/condition.h"
#include "model/profile.h"
#include "tests/support/harness.h"

#define PICK(array) ((array)[below(ELEMENTS(array))])

/* splitmix64, so that a seed gives the same cases with every libc. */
static int64_t below(uint64_t limit)
{
    static uint64_t state;

    state = (state ?: strtoull(getenv("HWPROBE_TEST_SEED") ?: "1", NULL, 10)) + 0x9e3779b97f4a7c15;
    uint64_t mixed = (state ^ state >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return (int64_t)((mixed ^ mixed >> 31) % limit);
}

/* Ranges in any order, which may overlap, and are often at the edge of a word or of the limit. */
static const char *random_list(bool has[LIMIT_CPUS])
{
    static const int starts[] = { 0, 30, 60, 125, 4090, LIMIT_CPUS - 8 };
    const char *list = "";

    for (int64_t ranges = below(6); ranges > 0; ranges--) {
        int first = below(2) ? PICK(starts) + (int)below(8) : (int)below(LIMIT_CPUS);
        int last = first + (int)below(below(2) ? 3 : 200);

        last = MIN(last, LIMIT_CPUS - 1);
        memset(has + first, true, (size_t)last - (size_t)first + 1);
        list = format("%s%s%s", list, *list ? "," : "",
                      last > first ? format("%d-%d", first, last) : format("%d", first));
    }
    return list;
}

static const char *kernel_list(const bool has[LIMIT_CPUS])
{
    const char *list = "";

    for (int cpu = 0; cpu < LIMIT_CPUS; cpu++) {
        if (has[cpu] && (cpu == 0 || !has[cpu - 1]))
            list = format("%s%s%d", list, *list ? "," : "", cpu);
        else if (has[cpu] && (cpu == LIMIT_CPUS - 1 || !has[cpu + 1]))
            list = format("%s-%d", list, cpu);
    }
    return list;
}

static const char *kernel_mask(const bool has[LIMIT_CPUS])
{
    char *mask = keep(calloc(LIMIT_CPUS / 32 + 1, sizeof ",ffffffff")), *end = mask;

    for (int word = LIMIT_CPUS / 32 - 1; word >= 0; word--) {
        uint32_t bits = 0;

        for (int bit = 0; bit < 32; bit++)
            bits |= (uint32_t)has[32 * word + bit] << bit;
        end += sprintf(end, ",%08" PRIx32, bits);
    }
    return mask + 1;
}

TEST(cpu_lists_and_masks_agree_with_an_array_of_flags)
{
    for (int round = 0; round < 1000; round++) {
        bool has[LIMIT_CPUS] = { 0 };
        const char *list = random_list(has);
        struct cpuset from_list, from_mask;
        int count = 0, wrong = 0;

        ck_assert_int_eq(cpuset_parse_list(list, &from_list), 0);
        ck_assert_int_eq(cpuset_parse_mask(kernel_mask(has), &from_mask), 0);
        for (int cpu = 0; cpu < LIMIT_CPUS; cpu++) {
            count += has[cpu];
            wrong +=
                cpuset_has(&from_list, cpu) != has[cpu] || cpuset_has(&from_mask, cpu) != has[cpu];
        }
        ck_assert_msg(wrong == 0, "%d CPUs are wrong in %s", wrong, list);
        ck_assert_int_eq(cpuset_count(&from_list), count);
        ck_assert_str_eq(keep(cpuset_format(&from_list)), kernel_list(has));
    }
}

static json_object *random_string(void)
{
    static const char *const parts[] = {
        "a", " ", "\"", "\\", "/", "\\u0041", "%s", "é", "核", "😀"
    };
    char text[128] = "";

    for (int64_t length = below(8); length > 0; length--)
        text_append(text, sizeof text, "", PICK(parts));
    return json_object_new_string(text);
}

static json_object *random_record(const struct key *table);

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the key tables
static json_object *random_value(const struct key *key)
{
    if (key->type == KEY_STRING)
        return random_string();
    if (key->type == KEY_BOOL)
        return json_object_new_boolean((int)below(2));
    /* A size may be past what a double holds exactly. */
    if (key->type == KEY_INT || key->type == KEY_SIZE)
        return json_object_new_int64(1 + below(key->type == KEY_INT ? 64 : 1ULL << 62));

    if (key->type == KEY_COUNTS)
        return random_record((const struct key[]){ { "pci-0000:01:00.0", KEY_INT }, { 0 } });

    json_object *list = json_object_new_array();
    for (int64_t length = streq(key->name, "gpu_capability") ? 2 : below(4); length > 0; length--)
        doc_append(list, key->type == KEY_RECORDS   ? random_record(key->members)
                         : key->type == KEY_STRINGS ? random_string()
                                                    : json_object_new_int64(below(LIMIT_CPUS)));
    return list;
}

// NOLINTNEXTLINE(misc-no-recursion)
static json_object *random_record(const struct key *table)
{
    json_object *record = json_object_new_object();

    for (const struct key *key = table; key->name; key++)
        if (!(key->flags & KEY_DERIVED) && below(4))
            doc_set(record, key->name, random_value(key));
    return record;
}

static json_object *random_facts(void)
{
    static const char *const mains[] = { "none", "cuda_unified", "rocm_shared", "npu:amd" };
    json_object *facts = random_record(profile_keys);

    doc_set_string(facts, "accelerator", PICK(mains));
    doc_set_string(facts, "thermal_state", below(2) ? "hot" : "unknown");
    DOC_FOREACH (device, doc_get(facts, "accelerators"))
        doc_set_string(device, "id", TEXT("pci-%zu", device_index));
    return facts;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void assert_kept(json_object *given, json_object *loaded)
{
    json_object_object_foreach (given, key, value) {
        json_object *found = doc_get(loaded, key);

        if (!json_object_is_type(doc_at(value, 0), json_type_object)) {
            ck_assert_msg(json_object_equal(value, found), "%s: %s became %s", key,
                          doc_format(value), doc_format(found));
            continue;
        }
        ck_assert_uint_eq(doc_length(value), doc_length(found));
        DOC_FOREACH (record, value)
            assert_kept(record, doc_at(found, record_index));
    }
}

TEST(a_saved_profile_loads_with_every_fact_and_saves_the_same)
{
    for (int round = 0; round < 500; round++) {
        cleanup(doc_freep) json_object *facts = random_facts(), *profile = NULL, *loaded = NULL;
        struct error error = { "" };

        ck_assert_msg(profile_complete(facts, &error, &profile) == 0, "%s", error.message);

        const char *saved = keep(doc_format_pretty(profile));
        put("saved.json", below(2) ? saved : doc_format(profile));
        ck_assert_msg(profile_load("saved.json", &error, &loaded) == 0, "%s", error.message);
        assert_kept(facts, loaded);
        ck_assert_msg(streq(keep(doc_format_pretty(loaded)), saved), "round %d differs", round);
    }
}

/* A machine as hwprobectl(1) speaks of it. Terms are made along with their truth, never parsed. */
struct model {
    bool arm, wsl, cuda;
    int64_t ram, gpu_mem, cores, gpus, npus, heat;
};

struct term {
    const char *text;
    bool holds;
};

static const char *const heats[] = { "unknown", "nominal", "warm", "hot", "critical" };

static int64_t random_size(void)
{
    return below(5) * (below(2) ? 1000000000 : 1 << 30);
}

static json_object *profile_of(const struct model *model)
{
    const char *devices = "{'kind': 'gpu_discrete', 'usable': false, 'apis': ['rocm']}";
    json_object *profile = NULL;
    struct error error = { "" };

    for (int64_t i = 0; i < model->gpus + model->npus; i++)
        devices = format("%s, {'kind': '%s', 'usable': true, 'apis': ['%s']}", devices,
                         i < model->gpus ? "gpu_discrete" : "npu",
                         i < model->gpus && model->cuda ? "cuda" : "drm");

    const char *text =
        format("{'arch': '%s', 'host_os': '%s', 'accelerator': '%s', 'thermal_state': '%s', "
               "'ram_total_bytes': %" PRId64 ", 'gpu_mem_bytes': %" PRId64
               ", 'n_physical': %" PRId64 ", 'accelerators': [%s]}",
               model->arm ? "aarch64" : "x86_64", model->wsl ? "wsl2" : "linux",
               model->cuda ? "cuda_discrete" : "none", heats[model->heat], model->ram,
               model->gpu_mem, model->cores, devices);
    ck_assert_msg(profile_parse(text, &error, &profile) == 0, "%s", error.message);
    return profile;
}

static struct term random_tags(const struct model *model)
{
    const struct term tags[] = {
        { "cuda", model->cuda },
        { "rocm", false },
        { "gpu", model->gpus },
        { "npu", model->npus },
        { "wsl2", model->wsl },
        { "aarch64", model->arm },
        { "x86_cpu", !model->arm && !model->cuda },
    };
    struct term term = { "" };

    for (int64_t count = 1 + below(3); count > 0; count--) {
        struct term tag = PICK(tags);
        bool negated = below(2);

        term.text =
            format("%s%s%s%s", term.text, *term.text ? "," : "", negated ? "!" : "", tag.text);
        term.holds |= tag.holds != negated;
    }
    return term;
}

static struct term random_classes(const struct model *model)
{
    static const char *const classes[] = { "x86_cpu", "arm64_cpu", "cuda_discrete", "jetson" };
    int64_t actual = model->cuda ? 2 : model->arm, first = below(4), second = below(4);
    bool negated = below(2);

    return (struct term){
        format("class%s=%s,%s", negated ? "!" : "", classes[first], classes[second]),
        (actual == first || actual == second) != negated,
    };
}

static struct term random_comparison(const char *key, int64_t actual, const char *value,
                                     int64_t wanted, int64_t first_operator)
{
    const struct term operators[] = {
        { "=", actual == wanted },  { "!=", actual != wanted }, { "<", actual < wanted },
        { "<=", actual <= wanted }, { ">", actual > wanted },   { ">=", actual >= wanted },
    };
    struct term term =
        operators[first_operator + below(ELEMENTS(operators) - (size_t)first_operator)];
    const char *space = below(4) ? "" : " ";

    return (struct term){ format("%s%s%s%s%s", key, space, term.text, space, value), term.holds };
}

static struct term random_size_term(const char *key, int64_t actual)
{
    static const struct {
        const char *name;
        int64_t bytes, in_giga;
    } units[] = { { "G", 1000000000, 1 },
                  { "Gi", 1 << 30, 1 },
                  { "M", 1000000, 1000 },
                  { "Mi", 1 << 20, 1024 },
                  { "", 1, 1000000000 } };
    int64_t unit = below(ELEMENTS(units)), number = below(5) * units[unit].in_giga;
    struct term term =
        random_comparison(key, actual, format("%" PRId64 "%s", number, units[unit].name),
                          number * units[unit].bytes, 0);

    return (struct term){ term.text, term.holds && actual > 0 };
}

static struct term random_term(const struct model *model)
{
    enum { ANY_OPERATOR = 0, AN_ORDER = 2 };
    int64_t number = below(ELEMENTS(heats));
    const char *digit = format("%" PRId64, number);

    switch (below(8)) {
    case 0:
        return random_classes(model);
    case 1:
        return random_size_term(below(2) ? "ram" : "ram_total_bytes", model->ram);
    case 2:
        return random_size_term("gpu_mem", model->gpu_mem);
    case 3:
        return random_comparison("cores", model->cores, digit, number, ANY_OPERATOR);
    case 4:
        return below(2) ? random_comparison("gpus", model->gpus, digit, number, ANY_OPERATOR)
                        : random_comparison("npus", model->npus, digit, number, ANY_OPERATOR);
    case 5:
        return random_comparison("thermal", model->heat ?: 1, heats[number], number ?: 1, AN_ORDER);
    default:
        return random_tags(model);
    }
}

static struct model random_model(void)
{
    struct model model = { 0 };

    model.arm = below(2);
    model.wsl = below(2);
    model.gpus = below(3);
    model.npus = below(3);
    model.cuda = model.gpus && below(2);
    model.ram = random_size();
    model.gpu_mem = model.cuda ? random_size() : 0;
    model.cores = 1 + below(4);
    model.heat = below(ELEMENTS(heats));
    return model;
}

TEST(conditions_agree_with_a_model_of_the_manual)
{
    static const char *const mistakes[] = { "cudda", "ram>=8Q", "class=jetsen", "corse>1",
                                            "arch<arm" };
    enum { ROUNDS = 3000 };
    int held = 0;

    for (int round = 0; round < ROUNDS; round++) {
        struct model model = random_model();
        cleanup(doc_freep) json_object *profile = profile_of(&model);
        const char *text = "", *first_false = NULL;
        struct error why = { "" };

        for (int64_t count = 1 + below(3); count > 0; count--) {
            struct term term = random_term(&model);

            text = format("%s %s", text, term.text);
            first_false = first_false ?: term.holds ? NULL : term.text;
        }

        int r = condition_check(text, profile, &why);
        ck_assert_msg(r == !first_false, "%s gave %d (%s) on %s", text, r, why.message,
                      doc_format(profile));
        if (first_false && !strchr(first_false, ' '))
            ck_assert_msg(startswith(why.message, format("%s does not hold", first_false)),
                          "%s: %s", text, why.message);
        held += r;

        /* A false term must not hide a mistake after it. */
        ck_assert_int_eq(condition_check(format("%s %s", text, PICK(mistakes)), profile, &why),
                         -EINVAL);
    }
    ck_assert_int_gt(held, ROUNDS / 10);
    ck_assert_int_lt(held, ROUNDS - ROUNDS / 10);
}

struct card {
    bool usable, cuda;
    int64_t mem, major, minor;
};

/* A term of a selector, from the same random numbers for each card. */
static struct term card_term(const struct card *card, int64_t kind, int64_t number)
{
    int64_t capability = 100 * card->major + card->minor, bytes = number * 1000000000;

    switch (kind) {
    case 0:
        return (struct term){ number % 2 ? "cuda" : "!nvidia", card->cuda == number % 2 };
    case 1:
        return (struct term){ format("mem>=%" PRId64 "G", number),
                              card->mem && card->mem >= bytes };
    case 2:
        return (struct term){ format("mem != %" PRId64 "G", number),
                              card->mem && card->mem != bytes };
    default:
        return (struct term){ format("capability<8.%" PRId64, 3 * number),
                              capability < 800 + 3 * number };
    }
}

static json_object *profile_with(const struct card *cards, size_t count)
{
    const char *devices = "";
    json_object *profile = NULL;
    struct error error = { "" };

    for (const struct card *card = cards; card < cards + count; card++)
        devices = format("%s{'kind': 'gpu_discrete', 'usable': %s, 'vendor': '%s', 'apis': ['%s'], "
                         "'mem_bytes': %" PRId64 ", 'target': 'sm_%" PRId64 "%" PRId64 "'},",
                         devices, card->usable ? "true" : "false", card->cuda ? "nvidia" : "amd",
                         card->cuda ? "cuda" : "rocm", card->mem, card->major, card->minor);
    ck_assert_int_eq(profile_parse(format("{'accelerators': [%s]}", devices), &error, &profile), 0);
    ck_assert_int_eq(classify_accelerators(profile), 0);
    return profile;
}

TEST(selectors_and_gpu_terms_agree_with_a_model_of_the_manual)
{
    enum { ROUNDS = 2000, CARDS = 4 };
    int found = 0;

    for (int round = 0; round < ROUNDS; round++) {
        int64_t kinds[] = { below(4), below(4) }, numbers[] = { below(5), below(5) }, count = 0;
        struct card cards[CARDS];
        struct term terms[2];
        struct error why = { "" };
        bool radeon_fits = false;

        FOREACH (card, cards) {
            *card = (struct card){ below(4), below(2), random_size(), 7 + below(4), below(10) };
            for (size_t i = 0; i < ELEMENTS(terms); i++)
                terms[i] = card_term(card, kinds[i], numbers[i]);
            count += card->usable && terms[0].holds && terms[1].holds;
            radeon_fits |= card->usable && !card->cuda && card_term(card, 1, numbers[0]).holds &&
                           card_term(card, 3, numbers[1]).holds;
        }

        cleanup(doc_freep) json_object *profile = profile_with(cards, CARDS);
        const char *selector = format("%s %s", terms[0].text, terms[1].text);
        const char *text =
            format("count(%s)=%" PRId64 " %shas(%s)", selector, count, count ? "" : "!", selector);
        ck_assert_msg(condition_check(text, profile, &why) == 1, "%s: %s", text, why.message);

        text = format("gpu_%s rocm gpu_%s", card_term(cards, 1, numbers[0]).text,
                      card_term(cards, 3, numbers[1]).text);
        ck_assert_msg(condition_check(text, profile, &why) == radeon_fits, "%s on %s", text,
                      doc_format(profile));
        found += count > 0;
    }
    ck_assert_int_gt(found, ROUNDS / 10);
    ck_assert_int_lt(found, ROUNDS - ROUNDS / 10);
}
