#include "cli/help.h"

enum { WIDTH = 80, SUMMARY_COLUMN = 26, USAGE_INDENT = 6 };

static const char text[] = {
#include "cli/help.txt.inc"
    0
};

static int line_length(const char *line)
{
    return (int)strcspn(line, "\n");
}

static const char *next_line(const char *line)
{
    return strchr(line, '\n') + 1;
}

static bool is_in_entry(const char *line)
{
    return *line && *line != '@' && *line != '=';
}

/* Its first line, after the @. A test sees to it that each verb has one. */
static const char *find_entry(const char *name)
{
    const char *start = TEXT("\n@%s", name), *at = strstr(text, start);

    while (!strchr(" \n", at[strlen(start)]))
        at = strstr(at + 1, start);
    return at + strlen("\n@");
}

int help_refuse(const struct cli *cli, const char *problem)
{
    const char *entry = find_entry(cli->verb->name);

    return cli_misuse(cli, "%s; usage: hwprobectl %.*s", problem, line_length(entry), entry);
}

char *help_options(char buffer[TEXT_SIZE], const struct verb *verb)
{
    const char *line = verb ? next_line(find_entry(verb->name)) : text;

    for (*buffer = '\0'; verb ? is_in_entry(line) : *line; line = next_line(line)) {
        const char *name = startswith(line, "  --");

        if (!name)
            continue;

        int length = (int)strcspn(name, " =[\n");
        const char *word =
            TEXT("%.*s%s", length, name, name[length] == ' ' && name[length + 1] != ' ' ? "=" : "");
        if (!text_has_word(buffer, word))
            text_append(buffer, TEXT_SIZE, " ", word);
    }
    return buffer;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the entries of help.txt name each other
static void print_entry(const char *line)
{
    for (; is_in_entry(line); line = next_line(line)) {
        char *names = *line == '+' ? TEXT("%.*s", line_length(line + 1), line + 1) : NULL;

        if (!names)
            fwrite(line, 1, (size_t)line_length(line) + 1, stdout);
        for (const char *name; names && (name = text_next_word(&names));)
            print_entry(next_line(find_entry(name)));
    }
}

/* A long one is broken between its forms, or else its brackets. Returns the last column. */
static int print_usage(const char *start, const char *usage)
{
    const char *gap = memmem(usage, (size_t)line_length(usage), " | ", 3) ? " |" : " [";
    int column = printf("%s", start), depth = 0;

    for (int length; *usage != '\n'; usage += length) {
        for (length = 1; usage[length] != '\n' && (depth || !startswith(usage + length, gap));
             length++)
            depth += (usage[length] == '[') - (usage[length] == ']');
        if (column + length > WIDTH)
            column = printf("\n%*s", USAGE_INDENT, "") - 1;
        column += printf("%.*s", length, usage);
    }
    return column;
}

static void print_row(const char *entry)
{
    int column = print_usage("  ", entry);

    if (column >= SUMMARY_COLUMN)
        column = printf("\n") - 1;
    printf("%*s%.*s\n", SUMMARY_COLUMN - column, "", line_length(next_line(entry)),
           next_line(entry));
}

void help_print(const struct verb *only)
{
    if (only) {
        print_usage("Usage: hwprobectl ", find_entry(only->name));
        fputs("\n  ", stdout);
        print_entry(next_line(find_entry(only->name)));
        return;
    }
    puts("Usage: hwprobectl [OPTION...] [VERB]\n\n"
         "Says what hardware this machine has, and whether it can be used.");
    /* A heading with no words ends the verbs. */
    for (const char *line = text; !startswith(line, "=\n"); line = next_line(line))
        if (*line == '=')
            printf("\n%.*s\n", line_length(line + 1), line + 1);
        else if (*line == '@')
            print_row(line + 1);
    print_entry(next_line(find_entry("overview")));
}
