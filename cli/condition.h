/* The condition on the command line, judged for the machine and then for the caller. */
#pragma once

#include "cli/cli.h"

enum judgement { HOLDS, DOES_NOT_HOLD, ONLY_ACCESS_IS_LACKING };

/* An enum judgement, or a negative errno. Unless it holds, cli->error says why. */
int judge_condition(struct cli *cli);

/* Says why not, and with --json prints the answer. Returns `status`, or that of a failure. */
int judge_report(struct cli *cli, int judgement, int status);
