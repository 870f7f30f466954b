#include "cli/condition.h"

static int run(struct cli *cli)
{
    int judgement = judge_condition(cli);

    /* Hardware that the unit may not open is a fault in the unit, which must not be skipped
     * quietly. */
    return judge_report(cli, judgement,
                        judgement == HOLDS           ? EXIT_SUCCESS
                        : judgement == DOES_NOT_HOLD ? EXIT_NO
                                                     : EXIT_GATE_ERROR);
}

const struct verb verb_check = { "check", run, .most_arguments = SIZE_MAX, .gates = true,
                                 .skip_windows = true };
