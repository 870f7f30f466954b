/* A report is gathered into one document, scrubbed as a whole, and only then printed. */
#pragma once

#include "cli/diagnose/outside.h"
#include "util/root.h"

struct report {
    struct cli *cli;
    struct root *root;    /* NULL if the machine cannot be read */
    json_object *profile; /* as the caller can use it; NULL if there is none */
    json_object *doc;
    int failure; /* -ENOMEM once anything has been lost */
};

/* The object or array under `key` of the document, made on first use. */
json_object *report_section(struct report *report, const char *key);
json_object *report_list(struct report *report, const char *key);

/* Leaves out NULL and "". */
void report_set(struct report *report, json_object *section, const char *key, const char *value);

/* Says why the fact of this name is missing. */
void report_lack(struct report *report, const char *key, const char *why);

void report_tools(struct report *report);
void report_runtimes(struct report *report);
void report_python(struct report *report);
/* After report_python, whose packages bring libraries of their own. */
void report_libraries(struct report *report);
/* After report_runtimes, which finds Kunlun's cards. */
void report_vendor_topology(struct report *report);
void report_environment(struct report *report);

void report_print(json_object *doc, bool markdown);
