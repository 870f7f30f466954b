/* How the findings of `hwprobectl doctor` are kept and shown. */
#include "cli/diagnose/doctor.h"
#include "cli/screen.h"
#include "model/classify.h"

enum { INDENT = 17, OUTPUT_LINES = 40, SHOWN_OUTPUT_LINES = 4 };

static const struct {
    const char *name;
    enum ink ink;
} results[] = {
    [RESULT_PASS] = { "pass", INK_GOOD },
    [RESULT_WARN] = { "warn", INK_WARNING },
    [RESULT_FAIL] = { "fail", INK_BAD },
    [RESULT_SKIP] = { "skip", INK_DIM },
};

static json_object *new_output_lines(const char *output)
{
    cleanup(doc_freep) json_object *lines = json_object_new_array();
    cleanup(freep) char *copy = strdup(output);

    for (char *cursor = copy, *line;
         doc_length(lines) < OUTPUT_LINES && (line = text_next_line(&cursor));)
        if (*FIRST_WORDS(line) && doc_append(lines, doc_new_string(FIRST_WORDS(line))) < 0)
            return NULL;
    return steal(lines);
}

static void print_finding(enum result result, json_object *record)
{
    outside_progress(NULL);
    screen_print(results[result].ink, results[result].name);
    printf("  %-9s  ", doc_string(record, "check"));
    screen_paragraph(result == RESULT_SKIP ? INK_DIM : INK_PLAIN, INDENT,
                     doc_string(record, "message"));
    DOC_FOREACH (line, doc_get(record, "output"))
        if (line_index < SHOWN_OUTPUT_LINES)
            screen_indented(INK_DIM, INDENT, TEXT("| %s", json_object_get_string(line)));
    screen_indented(INK_BOLD, INDENT, doc_string(record, "cure"));
    fflush(stdout);
}

void doctor_find(struct doctor *doctor, struct doctor_finding finding)
{
    doctor->has_found = true;
    if (doctor->is_capture)
        return;

    json_object *record = json_object_new_object();
    int r = doc_set_string(record, "check", doctor->check);
    keep_error(&r, doc_set_known_string(record, "subject", finding.subject));
    keep_error(&r, doc_set_string(record, "result", results[finding.result].name));
    keep_error(&r, doc_set_string(record, "message", finding.message));
    keep_error(&r, doc_set_known_string(record, "cure", finding.cure));
    if (finding.output && *finding.output)
        keep_error(&r, doc_set(record, "output", new_output_lines(finding.output)));
    if (!doctor->cli->json)
        print_finding(finding.result, record);
    keep_error(&r, doc_append(doctor->findings, record));
    keep_error(&doctor->failure, r);
}

bool doctor_has_profile(struct doctor *doctor)
{
    if (!doctor->mine)
        FIND(doctor, RESULT_SKIP, "The hardware could not be probed.");
    return doctor->mine;
}

bool doctor_has_hardware(struct doctor *doctor)
{
    if (doctor_has_profile(doctor) && (!doctor->root || profile_is_override(doctor->machine)))
        FIND(doctor, RESULT_SKIP,
             "This check needs the hardware, and the profile comes from a file.");
    return !doctor->has_found;
}

int doctor_conclude(struct doctor *doctor)
{
    cleanup(doc_freep) json_object *doc = json_object_new_object();
    char summary[TEXT_SIZE] = "";

    int r = doctor->failure ?: doc_set(doc, "checks", json_object_get(doctor->findings));
    FOREACH (result, results) {
        int count = 0;

        DOC_FOREACH (finding, doctor->findings)
            count += doc_is(finding, "result", result->name);
        keep_error(&r, doc_set_int(doc, result->name, count));
        text_append(summary, sizeof summary, ", ", TEXT("%d %s", count, result->name));
    }
    if (r < 0)
        return cli_fail(doctor->cli, "out of memory");
    if (!doctor->cli->json)
        printf("\n%s\n", summary);
    else if (cli_print_json(doctor->cli, doc) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    return doc_int(doc, "fail") ? EXIT_FAILURE : EXIT_SUCCESS;
}
