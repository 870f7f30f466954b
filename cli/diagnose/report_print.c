/* The report for people. In Markdown each section is a code block, where any text stays text. */
#include "cli/diagnose/report.h"
#include "cli/phrases.h"
#include "cli/screen.h"
#include "cli/topology.h"
#include "util/number.h"

enum { LABEL_WIDTH = 18 };

static void line(const char *label, const char *value)
{
    if (*value)
        printf("  %-*s  %s\n", LABEL_WIDTH, label, value);
}

/* The fact, or else why it is missing. */
static void fact(json_object *doc, const char *section, const char *key, const char *label)
{
    const char *value = doc_string(doc_get(doc, section), key);

    line(label, *value ? value : doc_string(doc_get(doc, "unavailable"), key));
}

static void print_system(json_object *doc)
{
    static const char *const rows[][2] = {
        { "os", "OS" },        { "kernel", "Kernel" },   { "arch", "Architecture" },
        { "host_os", "Host" }, { "board", "Board" },     { "hardware_class", "Class" },
        { "libc", "libc" },    { "gcc", "gcc" },         { "clang", "clang" },
        { "cmake", "cmake" },  { "hwprobe", "hwprobe" }, { "source", "Source" },
    };

    FOREACH (row, rows)
        fact(doc, "system", (*row)[0], (*row)[1]);
}

static void print_cpu(json_object *doc)
{
    json_object *cpu = doc_get(doc, "cpu");

    line("Model", *doc_string(cpu, "cpu_model") ? doc_string(cpu, "cpu_model") : "unknown");
    line("Counts", PHRASE(phrase_cpu_counts, cpu));
    DOC_FOREACH (cluster, doc_get(cpu, "clusters")) {
        struct cpuset set = doc_cpuset(cluster, "cpus");
        cleanup(freep) char *cpus = cpuset_format(&set);
        int64_t khz = doc_int(cluster, "max_khz");

        if (cpus && khz)
            line("Clock", TEXT("up to %.1f GHz on CPUs %s", (double)khz / 1e6, cpus));
    }
    line("Features", PHRASE(phrase_list, cpu, "cpu_flags"));
    line("Memory", PHRASE(phrase_ram, cpu));
}

static void print_accelerators(json_object *doc)
{
    DOC_FOREACH (device, profile_devices(doc)) {
        char facts[TEXT_SIZE] = "";

        line(record_id(device), TEXT("%s: %s", doc_string(device, "name"), phrase_verdict(device)));
        phrase_add(facts, phrase_kind(device));
        phrase_add(facts, PHRASE(phrase_list, device, "apis"));
        phrase_add(facts, PHRASE(phrase_memory, device));
        phrase_add(facts, doc_string(device, "target"));
        phrase_add(facts, text_trim(TEXT("%s %s", doc_string(device, "driver"),
                                         doc_string(device, "driver_version"))));
        if (doc_int(device, "pcie_gen"))
            phrase_add(facts, TEXT("PCIe %d x%d", (int)doc_int(device, "pcie_gen"),
                                   (int)doc_int(device, "pcie_width")));
        line("", facts);
        line("", doc_string(device, "reason"));
        line("", doc_string(device, "hint"));
    }
    DOC_FOREACH (card, doc_get(doc, "kunlun"))
        line(card_index ? "" : "xpu-smi", doc_string(card, "description"));
    if (!doc_length(profile_devices(doc)) && !doc_length(doc_get(doc, "kunlun")))
        puts("  none found");
}

static void print_findings(json_object *record)
{
    DOC_FOREACH (finding, doc_get(record, "findings"))
        line(doc_string(finding, "subject"),
             TEXT("%s %s: %s", doc_string(finding, "severity"), doc_string(finding, "code"),
                  doc_string(finding, "message")));
}

static void print_health(json_object *doc)
{
    fact(doc, "health", "health", "Health");
    print_findings(doc_get(doc, "health"));
    DOC_FOREACH (device, profile_devices(doc))
        print_findings(device);
    DOC_FOREACH (nic, profile_nics(doc))
        print_findings(nic);
    line("Not checked", PHRASE(phrase_list, doc_get(doc, "health"), "unchecked"));
}

static void print_heat(json_object *doc)
{
    json_object *events = doc_get(doc, "events");

    fact(doc, "heat", "thermal_state", "State");
    DOC_FOREACH (sensor, doc_get(doc_get(doc, "heat"), "sensors")) {
        char facts[TEXT_SIZE] = "";

        phrase_add(facts,
                   doc_get(sensor, "temp_mc") ? FORMAT_CELSIUS(doc_int(sensor, "temp_mc")) : "");
        phrase_add(facts, doc_string(sensor, "state"));
        phrase_add(facts, doc_bool(sensor, "throttling") ? "throttling" : "");
        phrase_add(facts, doc_string(sensor, "accelerator"));
        line(doc_string(sensor, "label"), facts);
    }
    if (!doc_length(events))
        line("Events", doc_get(doc_get(doc, "unavailable"), "events")
                           ? doc_string(doc_get(doc, "unavailable"), "events")
                           : "none");
    DOC_FOREACH (event, events) {
        time_t seconds = (time_t)(doc_int(event, "realtime_usec") / (int64_t)USEC_PER_SEC);
        char when[32] = "";
        struct tm utc;

        if (gmtime_r(&seconds, &utc))
            strftime(when, sizeof when, "%F %T UTC", &utc);
        line(event_index ? "" : "Events",
             TEXT("%s %s %s: %s", when, doc_string(event, "type"), doc_string(event, "subject"),
                  doc_string(event, "message")));
    }
}

static void print_runtimes(json_object *doc)
{
    static const char *const rows[][2] = {
        { "nvidia_driver", "NVIDIA driver" },
        { "cuda_driver", "CUDA driver API" },
        { "cuda_toolkit", "CUDA toolkit" },
        { "amdgpu_driver", "amdgpu driver" },
        { "rocm", "ROCm" },
        { "hip", "HIP" },
        { "kunlun_driver", "Kunlun driver" },
        { "xpu_rt", "XPU-RT" },
    };

    FOREACH (row, rows)
        fact(doc, "runtimes", (*row)[0], (*row)[1]);
}

static void print_libraries(json_object *doc)
{
    DOC_FOREACH (library, doc_get(doc, "libraries"))
        line(doc_string(library, "name"), doc_string(library, "path"));
    if (!doc_length(doc_get(doc, "libraries")))
        puts("  no NCCL, RCCL or BKCL found");
}

static void print_topology(json_object *doc)
{
    if (doc_length(doc_get(doc, "topology")))
        topology_print(doc_get(doc, "topology"), NULL);
    else
        puts("  no accelerator or RDMA adapter on PCI");
    DOC_FOREACH (vendor, doc_get(doc, "vendor_topology")) {
        printf("\n  %s\n", text_trim(TEXT("%s: %s", doc_string(vendor, "command"),
                                          doc_string(vendor, "problem"))));
        DOC_FOREACH (item, doc_get(vendor, "lines"))
            printf("%s%s\n", json_object_get_string_len(item) ? "    " : "",
                   json_object_get_string(item));
    }
}

static void print_packages(json_object *doc, const char *manager)
{
    line(manager, doc_string(doc_get(doc, "unavailable"), manager));
    DOC_FOREACH (package, doc_get(doc_get(doc, "python"), manager))
        line(package_index ? "" : manager,
             text_trim(TEXT("%s %s %s", doc_string(package, "name"), doc_string(package, "version"),
                            doc_string(package, "build"))));
}

static void print_python(json_object *doc)
{
    json_object *python = doc_get(doc, "python");

    line("Python", doc_string(doc_get(doc, "unavailable"), "python"));
    line("Python", text_trim(TEXT("%s %s", doc_string(python, "implementation"),
                                  doc_string(python, "version"))));
    line("Executable", doc_string(python, "executable"));
    line("Platform", doc_string(python, "platform"));
    fact(doc, "python", "torch", "torch");
    if (doc_get(python, "torch_debug"))
        line("torch debug build", doc_bool(python, "torch_debug") ? "yes" : "no");
    line("torch's CUDA", doc_string(python, "torch_cuda"));
    line("torch's HIP", doc_string(python, "torch_hip"));
    line("torch's XPU", doc_string(python, "torch_xpu"));
    print_packages(doc, "pip");
    print_packages(doc, "conda");
}

static void print_environment(json_object *doc)
{
    DOC_FOREACH (variable, doc_get(doc, "environment"))
        printf("  %s=%s\n", doc_string(variable, "name"),
               doc_bool(variable, "hidden") ? "<hidden>" : doc_string(variable, "value"));
    if (!doc_length(doc_get(doc, "environment")))
        puts("  no relevant variable is set");
}

/* Longer than any run of backticks inside, so that nothing can close it. */
static void print_fence(json_object *doc, const char *language)
{
    size_t length = 3;

    for (const char *at = doc_format(doc) ?: ""; (at = strchr(at, '`')); at += strspn(at, "`"))
        length = MAX(length, strspn(at, "`") + 1);
    while (length--)
        putchar('`');
    puts(language);
}

void report_print(json_object *doc, bool markdown)
{
    static const struct {
        const char *key;
        const char *heading;
        void (*print)(json_object *doc);
    } sections[] = {
        { "system", "System", print_system },
        { "cpu", "CPU and memory", print_cpu },
        { "accelerators", "Accelerators", print_accelerators },
        { "health", "Health", print_health },
        { "heat", "Heat and events", print_heat },
        { "runtimes", "Drivers and runtimes", print_runtimes },
        { "libraries", "Libraries", print_libraries },
        { "topology", "Topology", print_topology },
        { "python", "Python", print_python },
        { "environment", "Environment", print_environment },
    };

    FOREACH (section, sections) {
        if (!doc_get(doc, section->key))
            continue;
        if (section != sections)
            putchar('\n');
        if (markdown) {
            printf("### %s\n\n", section->heading);
            print_fence(doc, "text");
        } else {
            screen_paragraph(INK_BOLD, 0, section->heading);
        }
        section->print(doc);
        if (markdown)
            print_fence(doc, "");
    }
}
