/* The checks of `hwprobectl doctor`. Each gives one finding or more. */
#pragma once

#include "cli/diagnose/outside.h"
#include "util/root.h"

enum result { RESULT_PASS, RESULT_WARN, RESULT_FAIL, RESULT_SKIP };

struct doctor {
    struct cli *cli;
    struct root *root;    /* NULL if the machine cannot be read */
    json_object *machine; /* NULL if there is no profile, and `why_no_profile` says why */
    json_object *mine;    /* as the caller can use it */
    struct error why_no_profile;
    const char *check; /* the one that is running */
    bool has_found;    /* that one has given a finding */
    bool is_capture;   /* see doctor_read_machine(); there is no `cli` and no `findings` */
    json_object *findings;
    int failure; /* -ENOMEM once a finding has been lost */
};

struct doctor_finding {
    enum result result;
    const char *message; /* what was seen; for a warning or a failure, the cause */
    const char *cure;    /* may be NULL, like the rest */
    const char *subject; /* a device, a tag or a launcher */
    const char *output;  /* of the program that failed */
};

void doctor_find(struct doctor *doctor, struct doctor_finding finding);
#define FIND(doctor, ...) doctor_find(doctor, (struct doctor_finding){ __VA_ARGS__ })
#define FIND_IF_NONE(doctor, ...) ((doctor)->has_found ? (void)0 : FIND(doctor, __VA_ARGS__))

/* Skips the check, and returns false, if there is no profile. */
bool doctor_has_profile(struct doctor *doctor);

/* The same, and also if the profile is not the hardware's. */
bool doctor_has_hardware(struct doctor *doctor);

/* For a snapshot: reads what the checks that replay would, but no process's name and no GUID. */
int doctor_read_machine(struct root *root, json_object *profile);

/* Prints the summary, and returns the exit status. */
int doctor_conclude(struct doctor *doctor);

typedef void check_function(struct doctor *doctor);
check_function check_sleep, check_iommu, check_acs, check_gpudirect, check_limits, check_settings,
    check_daemon, check_config, check_gates, check_access, check_cuda, check_peers, check_torch,
    check_openshmem, check_mpi, check_cdi;
