/* Compilers, drivers, runtimes, Python and libraries. */
#include <limits.h>

#include "cli/diagnose/report.h"
#include "drivers/kunlun/smi.h"
#include "util/file.h"
#include "util/libexec.h"

static const unsigned char list_packages[] = {
#include "cli/diagnose/list_packages.py.inc"
    0
};

/* The first line of the output, or with `label`, the word that follows it. */
static void add_version(struct report *report, const char *section, const char *key,
                        const char *const *argv, const char *label)
{
    cleanup(answer_clear) struct answer answer = { 0 };

    if (!outside_ask(argv, &answer)) {
        report_lack(report, key, answer.problem);
        return;
    }

    char *rest = label ? strstr(answer.text, label) : NULL;
    if (rest)
        rest += strlen(label);

    const char *version = rest ? text_next_word(&rest) : label ? NULL : FIRST_WORDS(answer.text);
    if (version && *version)
        report_set(report, report_section(report, section), key, version);
    else
        report_lack(report, key, "gave no version");
}

void report_tools(struct report *report)
{
    static const char *const tools[] = { "gcc", "clang", "cmake" };
    char libc[64] = "";

    confstr(_CS_GNU_LIBC_VERSION, libc, sizeof libc);
    report_set(report, report_section(report, "system"), "libc", libc);
    FOREACH (tool, tools)
        add_version(report, "system", *tool, ARGV(*tool, "--version"), NULL);
}

static const char *cuda_folder(void)
{
    return getenv("CUDA_HOME") ?: getenv("CUDA_PATH") ?: "/usr/local/cuda";
}

static const char *rocm_folder(void)
{
    return getenv("ROCM_PATH") ?: getenv("ROCM_HOME") ?: "/opt/rocm";
}

static void add_file(struct report *report, const char *key, const char *path)
{
    char line[TEXT_SIZE];

    if (report->root && ROOT_READ_LINE(report->root, path, line) == 0)
        report_set(report, report_section(report, "runtimes"), key, line);
    else
        report_lack(report, key, "not found");
}

static void add_cuda(struct report *report)
{
    cleanup(answer_clear) struct answer answer = { 0 };
    cleanup(freep) char *helper = libexec_find("hwprobe-cuda");
    const char *nvcc = TEXT("%s/bin/nvcc", cuda_folder());
    char version[32];

    add_file(report, "nvidia_driver", "/sys/module/nvidia/version");
    if (!outside_ask(ARGV(helper ?: "", "version"), &answer))
        report_lack(report, "cuda_driver", TEXT("hwprobe-cuda: %s", answer.problem));
    else if (text_field(answer.text, "version", ' ', version, sizeof version))
        report_set(report, report_section(report, "runtimes"), "cuda_driver", version);
    else
        report_lack(report, "cuda_driver",
                    strstr(answer.text, "No such file") ? "not found" : "gave no version");
    add_version(report, "runtimes", "cuda_toolkit",
                ARGV(access(nvcc, X_OK) == 0 ? nvcc : "nvcc", "--version"), ", V");
}

static void add_rocm(struct report *report)
{
    const char *hipconfig = TEXT("%s/bin/hipconfig", rocm_folder());

    /* The kernel's own amdgpu has no version; AMD's packaged one has. */
    if (report->root && root_exists(report->root, "/sys/module/amdgpu") &&
        !root_exists(report->root, "/sys/module/amdgpu/version"))
        report_set(report, report_section(report, "runtimes"), "amdgpu_driver", "the kernel's");
    else
        add_file(report, "amdgpu_driver", "/sys/module/amdgpu/version");
    add_file(report, "rocm", TEXT("%s/.info/version", rocm_folder()));
    add_version(report, "runtimes", "hip",
                ARGV(access(hipconfig, X_OK) == 0 ? hipconfig : "hipconfig", "--version"), "");
}

/* Not from the profile: a container often has the tool and the cards, but no PCI tree. */
static void add_kunlun(struct report *report)
{

    json_object *cards = report_list(report, "kunlun");
    json_object *runtimes = report_section(report, "runtimes");
    const char *why = "not given by xpu-smi";

    int r = cards ? xpu_smi_run(outside_timeout(0), cards) : -ENOMEM;
    DOC_FOREACH (card, cards) {
        double gib = (double)doc_int(card, "mem_bytes") / (double)GIB;

        report_set(report, card, "description",
                   TEXT("XPU %zu: %s%s", card_index, doc_string(card, "name"),
                        gib > 0 ? TEXT(" (%.1fGB)", gib) : ""));
    }
    if (r < 0)
        why = r == -ENOENT      ? "not found"
              : r == -ETIMEDOUT ? "xpu-smi did not end in time"
                                : "xpu-smi lists no Kunlun card";

    report_set(report, runtimes, "kunlun_driver", doc_string(doc_at(cards, 0), "driver_version"));
    report_set(report, runtimes, "xpu_rt", doc_string(doc_at(cards, 0), "runtime_version"));
    report_lack(report, "kunlun_driver", doc_get(runtimes, "kunlun_driver") ? NULL : why);
    report_lack(report, "xpu_rt", doc_get(runtimes, "xpu_rt") ? NULL : why);
}

void report_runtimes(struct report *report)
{
    add_cuda(report);
    add_rocm(report);
    add_kunlun(report);
}

void report_python(struct report *report)
{
    static const char *const parts[] = { "torch", "pip", "conda" };
    cleanup(answer_clear) struct answer answer = { 0 };

    outside_ask(ARGV(report->cli->python ?: "python3", "-B", "-c", (const char *)list_packages),
                &answer);
    keep_error(&report->failure, doc_set(report->doc, "python", answer_facts(&answer)));

    json_object *python = report_section(report, "python");
    const char *problem = *answer.problem ? answer.problem : "gave no answer";
    if (!doc_get(python, "version")) {
        report_lack(report, "python", problem);
        return;
    }
    FOREACH (part, parts) {
        const char *key = TEXT("%s_error", *part);

        if (!doc_get(python, *part))
            report_lack(report, *part,
                        doc_get(python, key) ? doc_string(python, key)
                        : *answer.problem    ? problem
                                             : "not installed");
        json_object_object_del(python, key);
    }
}

static const char *const library_names[][2] = {
    { "libnccl.so", "NCCL" },    { "librccl.so", "RCCL" },           { "libbkcl.so", "BKCL" },
    { "libcudnn.so", "cuDNN" },  { "libcudart.so", "CUDA runtime" }, { "libamdhip64.so", "HIP" },
    { "libxpurt.so", "XPU-RT" },
};

/* Never loaded: the name of the real file is all the version that we give. */
static void add_library(struct report *report, const char *path)
{
    json_object *list = report_list(report, "libraries");
    char real[PATH_MAX];

    FOREACH (row, library_names) {
        if (!startswith(basename(path), (*row)[0]) || !realpath(path, real) ||
            doc_find(list, "path", real))
            continue;

        const char *suffix = strstr(basename(real), ".so.");
        json_object *library = doc_append_record(report->doc, "libraries");
        report_set(report, library, "name", (*row)[1]);
        report_set(report, library, "version", suffix ? suffix + strlen(".so.") : NULL);
        report_set(report, library, "path", real);
    }
}

static void add_library_folder(struct report *report, const char *folder)
{
    cleanup(strv_clear) struct strv names = { 0 };
    char path[PATH_MAX];

    file_list(folder, "lib", &names);
    STRV_FOREACH (name, &names)
        add_library(report, TEXT_FORMAT(path, "%s/%s", folder, name));
}

void report_libraries(struct report *report)
{
    cleanup(answer_clear) struct answer cache = { 0 };
    cleanup(freep) char *search_path = strdup(getenv("LD_LIBRARY_PATH") ?: "");
    json_object *python = report_section(report, "python");

    report_list(report, "libraries");
    DOC_FOREACH (path, doc_get(python, "libraries"))
        add_library(report, json_object_get_string(path));
    if (python)
        json_object_object_del(python, "libraries");

    for (char *cursor = search_path, *folder; (folder = strsep(&cursor, ":"));)
        add_library_folder(report, folder);
    add_library_folder(report, TEXT("%s/lib64", cuda_folder()));
    add_library_folder(report, TEXT("%s/lib", rocm_folder()));
    add_library_folder(report, "/usr/local/xpu/so");

    /* An ordinary user's PATH often lacks /sbin. */
    if (!outside_ask(ARGV("ldconfig", "-p"), &cache))
        outside_ask(ARGV("/sbin/ldconfig", "-p"), &cache);
    for (char *cursor = cache.text, *line; (line = text_next_line(&cursor));)
        if (strstr(line, " => "))
            add_library(report, strstr(line, " => ") + strlen(" => "));
}
