/* Finds an OpenSHMEM or MPI launcher, builds job.c.in, and runs that on this machine only. */
#pragma once

#include "cli/diagnose/outside.h"

struct model {
    const char *name;
    const char *launchers[3]; /* the first that there is */
    const char *compiler;
    const char *define;
    const char *compiler_variable; /* names the C compiler behind Open MPI's wrapper */
};

struct launcher {
    const char *command;
    enum { LAUNCHER_OTHER, LAUNCHER_OPEN_MPI, LAUNCHER_HYDRA } family;
    char version[32]; /* or "" */
};

/* These return false on failure, and `answer` says why. */
bool launch_find(const struct model *model, struct launcher *ret_launcher, struct answer *answer);
bool launch_build(const struct model *model, const char *folder, struct answer *answer);

/*
 * Moves this process, for good, into a network namespace that has only loopback. Launchers listen
 * on every interface otherwise. False if the kernel does not allow it, and nothing has changed
 * then.
 */
bool launch_confine(void);

/* `setting` is one more NAME=VALUE for the environment, or NULL. */
bool launch_run(const struct launcher *launcher, const char *folder, const char *setting,
                struct answer *answer);
