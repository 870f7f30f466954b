/* What help.txt says: the text of --help, and so also which options each verb has. */
#pragma once

#include "cli/cli.h"

/* One verb's help, or with NULL the list of all. */
void help_print(const struct verb *only);

/* Says what is wrong with the arguments, and the usage. Returns the verb's status for a misuse. */
int help_refuse(const struct cli *cli, const char *problem);

/* Its own options, or with NULL anybody's, as words: "output=" takes a value, "follow" does not. */
char *help_options(char buffer[TEXT_SIZE], const struct verb *verb);
