/* How devices reach each other, in the vendors' own words. */
#include "cli/diagnose/report.h"

enum { TAB_WIDTH = 8, MOST_VENDOR_LINES = 400 };

static json_object *new_line_without_tabs(const char *line)
{
    cleanup(freep) char *wide = malloc(TAB_WIDTH * strlen(line) + 1);
    size_t used = 0;

    if (!wide)
        return NULL;
    for (; *line; line++)
        do
            wide[used++] = (char)(*line == '\t' ? ' ' : *line);
        while (*line == '\t' && used % TAB_WIDTH);
    while (used && strchr(" \r", wide[used - 1]))
        used--;
    wide[used] = '\0';
    return doc_new_string(wide);
}

static bool add_vendor(struct report *report, const char *const *argv)
{
    cleanup(answer_clear) struct answer answer = { 0 };
    char command[TEXT_SIZE] = "";

    bool answered = outside_ask(argv, &answer);
    if (answer.code == -ENOENT)
        return false;
    for (const char *const *word = argv; *word; word++)
        text_append(command, sizeof command, " ", *word);

    json_object *entry = json_object_new_object(), *lines = json_object_new_array();
    for (char *cursor = answer.text, *line;
         answered && doc_length(lines) < MOST_VENDOR_LINES && (line = text_next_line(&cursor));)
        keep_error(&report->failure, doc_append(lines, new_line_without_tabs(line)));
    report_set(report, entry, "command", command);
    report_set(report, entry, "problem", answer.problem);
    keep_error(&report->failure, doc_set(entry, "lines", lines));
    keep_error(&report->failure, doc_append(report_list(report, "vendor_topology"), entry));
    return answered;
}

static bool has_sleeper(const struct report *report, const char *vendor)
{
    DOC_FOREACH (device, profile_devices(report->profile))
        if (accelerator_is_from(device, vendor) && doc_bool(device, "asleep"))
            return true;
    return false;
}

void report_vendor_topology(struct report *report)
{
    report_list(report, "vendor_topology");
    if (!has_sleeper(report, "nvidia"))
        add_vendor(report, ARGV("nvidia-smi", "topo", "-m"));
    if (!has_sleeper(report, "amd"))
        add_vendor(report, ARGV("rocm-smi", "--showtopo"));
    /* Only with Kunlun's cards, since Intel has a tool of the same name. */
    if (doc_length(doc_get(report->doc, "kunlun")) &&
        !add_vendor(report, ARGV("xpu-smi", "topo", "-m")))
        add_vendor(report, ARGV("xpu_smi", "topo", "-m"));
}
