/*
 * Not inih: it knows no quotes, gives the number of only the first bad line and of no good one,
 * and its limit of 200 bytes and its joining of indented lines can be changed only for the whole
 * process, which a library must not do.
 */
#include "model/ini.h"

#include "util/text.h"

/* Text copied from a web page has no-break spaces. */
static char *with_plain_spaces(char *line)
{
    char *out = line;

    for (const char *in = line; *in; in++) {
        bool no_break = startswith(in, "\xc2\xa0");

        *out++ = (char)(no_break ? ' ' : *in);
        in += no_break;
    }
    *out = '\0';
    return line;
}

static char *bare_value(char *value)
{
    char quote = 0;

    for (char *c = value; *c; c++) {
        if (quote ? *c == quote : *c == '"' || *c == '\'')
            quote = (char)(quote ? 0 : *c);
        if (!quote && (*c == '#' || *c == ';') && (c[-1] == ' ' || c[-1] == '\t')) {
            *c = '\0';
            break;
        }
    }
    value = text_trim(value);

    char *closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
    if (!closing || closing[1])
        return value;
    *closing = '\0';
    return value + 1;
}

/* Even a broken line ends the section before it, so that no key lands in the wrong one. */
static int take_section(struct ini *ini, char *line, struct error *error)
{
    char *rest = line + 1;

    ini->section = text_trim(strsep(&rest, "]"));
    if (!rest)
        return error_set(error, -EINVAL, "expected [Section] or Key = value; the ] is missing");
    if (!strchr("#;", rest[strspn(rest, " \t")]))
        return error_set(error, -EINVAL, "a [Section] needs a line of its own");
    return 0;
}

int ini_next(struct ini *ini, struct error *error, char **ret_key, char **ret_value)
{
    for (char *line; (line = text_next_line(&ini->rest));) {
        ini->line++;
        line = text_trim(with_plain_spaces(line));
        if (*line == '[' && take_section(ini, line, error) < 0)
            return -EINVAL;
        if (strchr("[#;", *line))
            continue;

        char *key = strsep(&line, "=:");
        if (!line)
            return error_set(error, -EINVAL, "expected [Section] or Key = value, found \"%.64s\"",
                             key);
        *ret_key = text_trim(key);
        *ret_value = bare_value(line);
        return 1;
    }
    return 0;
}
