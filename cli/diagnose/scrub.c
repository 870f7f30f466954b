#include "cli/diagnose/scrub.h"

#include <pwd.h>
#include <regex.h>
#include <stdio.h>

#include "util/text.h"

#define HEX "[0-9a-f]"
#define WORD_START "(^|[^a-z0-9])"
#define WORD_END "($|[^a-z0-9])"
#define PATH_START "(^|[^a-z0-9_.~-])"
#define SERIAL_LABELS "serial *[:=] *|serial number *[:=] *|unique id *[:=] *|guid *[:=] *"
/* How the name of a secret ends: --api-key and HF_TOKEN, but not --max-tokens or --bypass. */
#define SECRET_NAMES(before, after)                                                                \
    before "token" after "|" before "secret" after "|" before "passwo?r?d" after "|" before        \
           "passphrase" after "|" before "credentials?" after "|" before "apikey" after "|" before \
           "[-_. \t]key" after "|" before "[-_. \t]pass" after "|" before "[-_. \t]auth" after
#define NAME_END "($|[^a-z0-9_-])"

enum { SHORTEST_SECRET = 8 };

/* A pattern is (before)(what is replaced)(after), in any case. */
struct mask_rule {
    regex_t pattern;
    const char *replacement;
};

struct mask_rules {
    struct mask_rule *items;
    size_t count;
};

static const char *const fixed_rules[][2] = {
    /* In a command line, the spaces within an argument are tabs. Options go first, or a label
     * with no value would take the next option for it, and spare that one's. */
    { "(" SECRET_NAMES("[ \t]-[a-z0-9_.-]*", "[ \t]+") ")([^ \t-][^ ]*)()", "<hidden>" },
    { "(" SECRET_NAMES("", "=") "|" SECRET_NAMES("", "[\"']:[ \t]*") ")([^ ]+)()", "<hidden>" },
    { "(authorization:[ \t]*|api-key:[ \t]*|bearer\t)([^ ]+)()", "<hidden>" },
    /* Programs whose secret has no name. Where its place varies, all their arguments go. */
    { "(sshpass[ \t]+-p[ \t]*|[ \t]-u[ \t]*[^ \t:]+:|[ \t]--user[ \t=]+[^ \t:]+:)([^ ]+)()",
      "<hidden>" },
    { "(wandb[ \t]+login[ \t]+|docker[ \t]+login[ \t]+|podman[ \t]+login[ \t]+)(.+)()",
      "<hidden>" },
    { "(mysql[a-z]*[ \t]+)(-p.+|.*[ \t]-p.+)()", "<hidden>" },
    { WORD_START "(hf_[a-z0-9]{30,}|sk-[a-z0-9_-]{20,}|gh[ops]_[a-z0-9]{30,})()", "<hidden>" },
    /* Passwords hold slashes and at-signs more often than the standard allows. */
    { "(://)([^ ]*)(@)", "<hidden>" },
    { "(://[^ ?#]*[?#])([^ ]+)()", "<hidden>" },
    { "(://|://<hidden>@)([^ /<:][^ /]*)()", "<host>" },
    /* Windows' account names have spaces. */
    { "(/mnt/[a-z]/users/)([^/:;]+)()", "<user>" },
    { "(/home[0-9]*/|/users/)([^/:; ]+)()", "<user>" },
    { "()(" HEX "{8}-" HEX "{4}-" HEX "{4}-" HEX "{4}-" HEX "{12})()", "<uuid>" },
    /* *_VISIBLE_DEVICES takes the start of a UUID, and AMD's have no dashes. */
    { "(gpu-|mig-|xpu-)(" HEX "{4}[0-9a-f-]*)($|[^a-z0-9])", "<uuid>" },
    /* udev names USB network adapters after their hardware address. */
    { "(enx|wlx)(" HEX "{12})()", "<serial>" },
    /* A label whose value is empty must not take the next label for it, and spare that one's. */
    { "(" SERIAL_LABELS ")(([^ ]*(" SERIAL_LABELS "))*[^ ]+)()", "<serial>" },
};

/* Names that installers give. They tell nothing, and are words that a report needs. */
static const char common_host_names[] =
    "localhost linux debian ubuntu fedora nixos archlinux raspberrypi nvidia jetson tegra "
    "gpu cuda rocm a100 h100 h200 b200 gh200 gb10 mi300x orin xavier thor";

/* Keys whose values are our own words. Programs rely on them, whatever the host is called. */
static const char vocabulary_keys[] = "id kind vendor apis state type class reason_code links";

static void rules_clear(struct mask_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        regfree(&rules->items[i].pattern);
    free(rules->items);
}

static int add_rule(struct mask_rules *rules, const char *pattern, const char *replacement)
{
    if (array_grow(&rules->items, rules->count, sizeof *rules->items) < 0 ||
        regcomp(&rules->items[rules->count].pattern, pattern, REG_EXTENDED | REG_ICASE) != 0)
        return -ENOMEM;
    rules->items[rules->count++].replacement = replacement;
    return 0;
}

static int add_literal(struct mask_rules *rules, const char *before, const char *text,
                       const char *after, const char *replacement)
{
    cleanup(freep) char *pattern = malloc(strlen(before) + 2 * strlen(text) + strlen(after) + 3);

    if (!pattern)
        return -ENOMEM;

    char *end = stpcpy(stpcpy(pattern, before), "(");
    for (const char *c = text; *c; c++) {
        if (strchr("\\^$.[|()*+?{", *c))
            *end++ = '\\';
        *end++ = *c;
    }
    stpcpy(stpcpy(end, ")"), after);
    return *text ? add_rule(rules, pattern, replacement) : 0;
}

/* A program that we ran may have quoted one in an error. */
static int add_secrets(struct mask_rules *rules)
{
    static const char *const signs[] = { "key", "token", "secret", "pass", "credential", "auth" };
    int r = 0;

    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchrnul(*entry, '=');
        const char *name = TEXT("%.*s", (int)(equals - *entry), *entry);
        size_t length = strlen(equals);

        FOREACH (sign, signs)
            if (length > SHORTEST_SECRET && length <= LIMIT_CONDITION && strcasestr(name, *sign)) {
                keep_error(&r, add_literal(rules, "()", equals + 1, "()", "<hidden>"));
                break;
            }
    }
    return r;
}

static int add_home(struct mask_rules *rules, const char *home)
{
    char *path = TEXT("%s", home ?: "");

    while (endswith(path, "/"))
        path[strlen(path) - 1] = '\0';
    return *path == '/' ? add_literal(rules, PATH_START, path, NAME_END, "~") : 0;
}

/* The name is also in paths such as /scratch/NAME. */
static int add_user(struct mask_rules *rules, const char *name)
{
    return name ? add_literal(rules, "(/)", name, "($|[/: ])", "<user>") : 0;
}

static int add_host(struct mask_rules *rules, const char *name)
{
    char *first = text_lower(TEXT("%.*s", (int)strcspn(name, "."), name));

    if (text_has_word(common_host_names, first))
        return 0;
    return add_literal(rules, WORD_START, name, WORD_END, "<host>")
               ?: add_literal(rules, WORD_START, first, WORD_END, "<host>");
}

static int make_rules(struct mask_rules *rules)
{
    const struct passwd *user = getpwuid(getuid());
    char host[256] = "";

    gethostname(host, sizeof host - 1);

    int r = add_secrets(rules);
    keep_error(&r, add_home(rules, getenv("HOME")));
    keep_error(&r, add_home(rules, user ? user->pw_dir : NULL));
    FOREACH (rule, fixed_rules)
        keep_error(&r, add_rule(rules, (*rule)[0], (*rule)[1]));
    keep_error(&r, add_user(rules, user ? user->pw_name : NULL));
    keep_error(&r, add_user(rules, getenv("USER")));
    keep_error(&r, add_user(rules, getenv("SUDO_USER")));
    keep_error(&r, add_host(rules, getenv("HOSTNAME") ?: ""));
    return keep_error(&r, add_host(rules, host));
}

static char *apply(const struct mask_rule *rule, const char *text)
{
    regmatch_t parts[3];
    char *result = NULL;
    size_t size;

    FILE *out = open_memstream(&result, &size);
    if (!out)
        return NULL;
    for (int flags = 0; regexec(&rule->pattern, text, ELEMENTS(parts), parts, flags) == 0;
         flags = REG_NOTBOL) {
        fprintf(out, "%.*s%s", (int)parts[2].rm_so, text, rule->replacement);
        text += parts[2].rm_eo;
    }
    fputs(text, out);
    fclose(out);
    return result;
}

static json_object *scrub_string(const struct mask_rules *rules, const char *original)
{
    cleanup(freep) char *text = strdup(original);

    for (size_t i = 0; text && i < rules->count; i++) {
        cleanup(freep) char *before = text;

        text = apply(&rules->items[i], before);
    }
    return text ? doc_new_string(text) : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the document, which doc_parse bounds
static json_object *scrub_value(const struct mask_rules *rules, json_object *value)
{
    cleanup(doc_freep) json_object *copy = NULL;
    int r = 0;

    if (json_object_is_type(value, json_type_string))
        return scrub_string(rules, json_object_get_string(value));
    if (json_object_is_type(value, json_type_array)) {
        copy = json_object_new_array();
        DOC_FOREACH (item, value)
            keep_error(&r, doc_append(copy, scrub_value(rules, item)));
    } else if (json_object_is_type(value, json_type_object)) {
        copy = json_object_new_object();
        json_object_object_foreach (value, key, member)
            if (member)
                keep_error(&r, doc_set(copy, key,
                                       text_has_word("serial slot", key)
                                           ? doc_new_string(TEXT("<%s>", key))
                                       : text_has_word(vocabulary_keys, key)
                                           ? json_object_get(member)
                                           : scrub_value(rules, member)));
    } else {
        copy = json_object_get(value);
    }
    return r < 0 ? NULL : steal(copy);
}

json_object *scrub(json_object *doc)
{
    cleanup(rules_clear) struct mask_rules rules = { 0 };

    return make_rules(&rules) < 0 ? NULL : scrub_value(&rules, doc);
}
