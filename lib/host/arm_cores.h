/* What is known of each Arm core design. */
#pragma once

/* Rank is only a tie-breaker within one chip: an A725 is the big core in some and not in others. */
enum arm_rank { ARM_UNRANKED, ARM_LITTLE, ARM_BIG, ARM_PRIME };

struct arm_core {
    int id; /* implementer << 12 | part */
    enum arm_rank rank;
    const char *name;
};

/* Ends with a NULL name. */
extern const struct arm_core arm_cores[];

/* Never NULL: an unknown core is unranked and has a NULL name. */
const struct arm_core *arm_core_find(int id);
