#include "model/term_split.h"

#include "model/doc.h"
#include "util/text.h"

struct cutter {
    char term[LIMIT_CONDITION + 1];
    size_t used;
    size_t word;   /* where the last word of the term begins */
    bool compares; /* the term has an operator, so what follows is a value */
};

static bool is_quote(char c, char open_quote)
{
    return open_quote ? c == open_quote : c == '"' || c == '\'';
}

const char *term_closing(const char *opening)
{
    size_t depth = 0;
    char quote = 0;

    for (const char *c = opening; *c; c++)
        if (is_quote(*c, quote))
            quote = (char)(quote ? 0 : *c);
        else if (!quote && *c == '(')
            depth++;
        else if (!quote && *c == ')' && --depth == 0)
            return c;
    return NULL;
}

static void take(struct cutter *cutter, const char *text, size_t length)
{
    memcpy(cutter->term + cutter->used, text, length);
    cutter->used += length;
    cutter->term[cutter->used] = '\0';
}

static void take_character(struct cutter *cutter, char c)
{
    take(cutter, &c, 1);
    cutter->compares |= strchr("=<>~", c) != NULL;
    if (c == ',' || c == '!')
        cutter->word = cutter->used;
}

/* Anywhere else a bracket is text, as in Xeon(R). */
static bool opens_selector(const struct cutter *cutter, char c)
{
    return c == '(' && !cutter->compares && text_has_word("has count", cutter->term + cutter->word);
}

/* A space beside an operator or a comma parts nothing. */
static bool goes_on(const struct cutter *cutter, const char *next)
{
    char last = cutter->term[cutter->used - 1];

    if (!*next)
        return false;
    if (strchr("=<>~,", *next) || startswith(next, "!=") || startswith(next, "!~"))
        return true;
    return strchr("=!<>,", last) || (last == '~' && !strchr(cutter->term, '='));
}

/* Word processors and web pages turn quotes into these. */
static const char *straighten_quotes(const char *text, char buffer[LIMIT_CONDITION + 1])
{
    char *out = buffer;

    while (*text) {
        const char *after_double = startswith(text, "\u201c") ?: startswith(text, "\u201d");
        const char *after_single = startswith(text, "\u2018") ?: startswith(text, "\u2019");

        after_double = after_double ?: startswith(text, "\u201e");

        *out++ = (char)(after_double ? '"' : after_single ? '\'' : *text);
        text = after_double ?: after_single ?: text + 1;
    }
    *out = '\0';
    return buffer;
}

int term_split(const char *text, struct error *error, struct strv *terms)
{
    char straight[LIMIT_CONDITION + 1];
    struct cutter cutter = { "" };
    char quote = 0;

    if (strlen(text) > LIMIT_CONDITION)
        return error_set(error, -EINVAL, "the condition is longer than the limit of 4 KiB");
    for (const char *c = straighten_quotes(text, straight);; c++) {
        const char *next = c + strspn(c, " \t\r\n");

        if (*c && is_quote(*c, quote)) {
            quote = (char)(quote ? 0 : *c);
        } else if (opens_selector(&cutter, *c)) {
            const char *closing = term_closing(c);

            if (!closing)
                return error_set(error, -EINVAL, "%s( or a quote inside it is never closed",
                                 cutter.term + cutter.word);
            take(&cutter, c, (size_t)(closing - c) + 1);
            c = closing;
        } else if (*c && (quote || next == c)) {
            take_character(&cutter, *c);
        } else if (cutter.used && !goes_on(&cutter, next)) {
            if (strv_add(terms, cutter.term) < 0)
                return -ENOMEM;
            cutter.used = cutter.word = 0;
            cutter.compares = false;
            cutter.term[0] = '\0';
        }
        if (!*c)
            return quote ? error_set(error, -EINVAL, "a %c is never closed", quote) : 0;
    }
}
