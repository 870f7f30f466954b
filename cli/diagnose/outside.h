/* How `report` and `doctor` run other programs, and put their failures into words. */
#pragma once

#include "cli/cli.h"
#include "util/child.h"

/* Reads --timeout, and sees to it that nothing outlives a run. Returns 0 or an exit status. */
int outside_begin(struct cli *cli);

/* Clears the progress line and removes the scratch folder. */
void outside_end(void);

/* For where running a program without what is missing would be wrong. */
_Noreturn void outside_out_of_memory(void);

/* --timeout if it was given, else `usual_usec`, else the deadline for a simple question. */
uint64_t outside_timeout(uint64_t usual_usec);

/* Shows what we are waiting for, if stderr is a terminal. NULL clears it. */
void outside_progress(const char *what);

/* A private temporary folder, which lasts until outside_end(). NULL with errno on failure. */
const char *outside_scratch(void);

struct answer {
    char *text; /* without NULs or colour codes; not NULL after a run */
    int code;   /* of child_run */
    int status;
    char problem[TEXT_SIZE]; /* "not found", "exited with status 3"...; "" after a success */
};

void answer_clear(struct answer *answer);

#define ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Whether it ran and exited with 0. --timeout takes the place of the request's deadline. */
bool outside_run(struct child_request request, struct answer *answer);

/* The same with the deadline for a simple question, and without stderr. */
bool outside_ask(const char *const *argv, struct answer *answer);

/* One object from all the lines "hwprobe: {JSON}", which is how our Python scripts answer. */
json_object *answer_facts(const struct answer *answer);

/* The first line that has a letter in it, or "". It lives until the end of the enclosing block. */
char *first_words(char buffer[TEXT_SIZE], const char *text);
#define FIRST_WORDS(text) first_words((char[TEXT_SIZE]){ 0 }, text)
