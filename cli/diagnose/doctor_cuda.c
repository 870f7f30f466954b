/* Has hwprobe-cuda start the driver, and copy a buffer to each device or between each pair. */
#include "cli/diagnose/doctor.h"
#include "util/libexec.h"
#include "util/number.h"
#include "util/pci_address.h"

/* Without persistence mode, a large machine takes several seconds for each GPU. */
#define CUDA_USEC (120 * USEC_PER_SEC)

#define SEE_KERNEL_LOG "Look for NVRM and Xid lines in: sudo dmesg"

#define PEER_CURE                                                                                  \
    "The usual causes are the IOMMU and ACS; see: sudo hwprobectl doctor iommu acs. Until it is "  \
    "mended, set NCCL_P2P_DISABLE=1, which is slower. " SEE_KERNEL_LOG

enum { ERROR_STUB_LIBRARY = 34, ERROR_NO_DEVICE = 100 };

/* By CUresult, as in cuda.h. */
static const struct {
    int64_t code;
    const char *cure;
} cures[] = {
    { 2, "The device's memory is full. See who holds it with: nvidia-smi" },
    { ERROR_STUB_LIBRARY, "This libcuda is the toolkit's stub, which is only for linking. Take the "
                          "stubs folder out of LD_LIBRARY_PATH." },
    { 46, "The device is in exclusive or prohibited compute mode. End the process that holds it, "
          "or run: sudo nvidia-smi -c DEFAULT" },
    { ERROR_NO_DEVICE, "Check CUDA_VISIBLE_DEVICES. A container needs --gpus all; with MIG on, "
                       "there has to be an instance." },
    { 101, "CUDA_VISIBLE_DEVICES may name a device twice, or one that is not there." },
    { 802, "On a machine with NVSwitch, run: sudo systemctl start nvidia-fabricmanager" },
    { 803, "libcuda and the kernel driver are of different versions. Reboot after an upgrade, and "
           "take any cuda/compat folder out of LD_LIBRARY_PATH." },
    { 804, "This GPU cannot use the forward-compatibility libcuda. Remove the cuda-compat package, "
           "or upgrade the driver." },
    { 999, "This is common after a suspend. Run: sudo modprobe -r nvidia_uvm && sudo modprobe "
           "nvidia_uvm" },
};

struct cuda_trial {
    struct doctor *doctor;
    json_object *expected; /* a device that should have CUDA, or NULL */
    char version[32];
    char subject[96];
    char name[TEXT_SIZE]; /* of the device or the copy in hand, or of the driver */

    /* Each pair is tried there and back, and is one finding if both are right. */
    size_t copies;
    char from[48], to[48];
    char rate_there[32]; /* or "" */
};

static json_object *find_expected(json_object *profile)
{
    DOC_FOREACH (device, profile_devices(profile))
        if (accelerator_has_api(device, "cuda"))
            return device;
    return NULL;
}

static void take_id(char **rest, char ret_id[48])
{
    char bus_id[32];

    text_copy(ret_id, 48,
              bus_id_parse(text_next_word(rest) ?: "", bus_id) ? TEXT("pci-%s", bus_id) : "");
}

static void take_device(struct cuda_trial *trial, char *rest)
{
    take_id(&rest, trial->subject);
    TEXT_FORMAT(trial->name, *trial->subject ? "%s (%s)" : "%s%s", rest, trial->subject);
}

static void take_pair(struct cuda_trial *trial, char *rest)
{
    take_id(&rest, trial->from);
    take_id(&rest, trial->to);
    TEXT_FORMAT(trial->name, "The copy from %s to %s", trial->from, trial->to);
    if (trial->copies++ % 2)
        return;
    TEXT_FORMAT(trial->subject, "%s %s", trial->from, trial->to);
    *trial->rate_there = '\0';
}

static void take_rate(struct cuda_trial *trial, char *rest)
{
    bool is_direct = streq(text_next_word(&rest), "direct");

    if (trial->copies % 2)
        TEXT_COPY(trial->rate_there, rest);
    else if (*trial->rate_there)
        FIND(trial->doctor, RESULT_PASS,
             TEXT("%s to %s: %s GB/s there and %s back, %s.", trial->to, trial->from,
                  trial->rate_there, rest, is_direct ? "direct" : "through RAM"),
             NULL, trial->subject);
}

static void take_error(struct cuda_trial *trial, char *rest)
{
    const char *cure = trial->copies ? PEER_CURE : SEE_KERNEL_LOG,
               *visible = getenv("CUDA_VISIBLE_DEVICES");
    json_object *mine = records_match(profile_devices(trial->doctor->mine), trial->expected);
    int64_t code = 0;

    parse_int(text_next_word(&rest) ?: "", &code);
    const char *call = text_next_word(&rest) ?: "";
    FOREACH (row, cures)
        if (row->code == code)
            cure = row->cure;
    /* What we know of the device is nearer to the cause than CUDA's code. */
    if (!*trial->subject && doc_get(mine, "reason"))
        cure = doc_string(mine, "reason");

    if (!trial->expected && (code == ERROR_NO_DEVICE || code == ERROR_STUB_LIBRARY))
        FIND(trial->doctor, RESULT_SKIP, "libcuda is installed, but no device is ready for CUDA.");
    else if (code == ERROR_NO_DEVICE && visible && (!*visible || *visible == '-'))
        FIND(trial->doctor, RESULT_WARN, "CUDA_VISIBLE_DEVICES hides every device.",
             "Unset it, unless that is what you want.");
    else
        FIND(trial->doctor, RESULT_FAIL,
             TEXT("%s: %s gave %s (%d).", trial->name, call, rest, (int)code), cure,
             trial->subject);
}

static void take_missing(struct cuda_trial *trial, const char *why)
{
    if (!trial->expected)
        FIND(trial->doctor, RESULT_SKIP, "No device is ready for CUDA.");
    else
        FIND(trial->doctor, RESULT_FAIL, TEXT("The driver's library does not load: %s.", why),
             "Install the libcuda of the same version as the kernel driver (Debian: libcuda1; "
             "Ubuntu: libnvidia-compute-N). A container needs --gpus all, and \"compute\" in "
             "NVIDIA_DRIVER_CAPABILITIES.");
}

static void take_line(struct cuda_trial *trial, char *line)
{
    const char *word = text_next_word(&line);

    if (streq(word, "version"))
        TEXT_COPY(trial->version, line);
    else if (streq(word, "device"))
        take_device(trial, line);
    else if (streq(word, "error"))
        take_error(trial, line);
    else if (streq(word, "missing"))
        take_missing(trial, line);
    else if (streq(word, "alone"))
        FIND(trial->doctor, RESULT_SKIP, "CUDA shows only one device, so there is no pair to try.");
    else if (streq(word, "pair"))
        take_pair(trial, line);
    else if (streq(word, "copied"))
        take_rate(trial, line);
    else if (streq(word, "corrupt") && trial->copies)
        FIND(trial->doctor, RESULT_FAIL,
             TEXT("%s arrived changed, with no error. Jobs on both can give wrong results.",
                  trial->name),
             PEER_CURE, trial->subject);
    else if (streq(word, "corrupt"))
        FIND(trial->doctor, RESULT_FAIL, TEXT("%s: a buffer came back changed.", trial->name),
             "Suspect the card's memory or its PCIe link. " SEE_KERNEL_LOG, trial->subject);
    else if (streq(word, "ok"))
        FIND(trial->doctor, RESULT_PASS,
             TEXT("%s: 1 MiB went to the device and came back the same (CUDA %s).", trial->name,
                  trial->version),
             NULL, trial->subject);
}

static void run_trial(struct doctor *doctor, const char *task)
{
    cleanup(freep) char *helper = libexec_find("hwprobe-cuda");
    cleanup(answer_clear) struct answer answer = { 0 };
    struct cuda_trial trial = { doctor, find_expected(doctor->machine), .name = "The driver" };

    bool ended = outside_run(
        (struct child_request){ ARGV(helper ?: "", task), .timeout_usec = CUDA_USEC }, &answer);
    if (answer.code == -ENOENT) {
        FIND(doctor, trial.expected ? RESULT_FAIL : RESULT_SKIP,
             TEXT("%s is missing.", helper ?: "hwprobe-cuda"), "Install hwprobe again.");
        return;
    }
    for (char *cursor = answer.text, *line; (line = text_next_line(&cursor));)
        take_line(&trial, line);
    if (!ended && trial.copies)
        FIND(doctor, RESULT_FAIL,
             TEXT("%s %s, and no further pair was tried.", trial.name, answer.problem), PEER_CURE,
             trial.subject);
    else if (!ended)
        FIND(doctor, RESULT_FAIL, TEXT("%s: the test %s.", trial.name, answer.problem),
             SEE_KERNEL_LOG ". A driver that hangs usually needs a reboot.", trial.subject);
}

void check_cuda(struct doctor *doctor)
{
    run_trial(doctor, "try");
}

void check_peers(struct doctor *doctor)
{
    DOC_FOREACH (finding, doctor->findings)
        if (doc_is(finding, "check", "cuda") && doc_is(finding, "result", "fail"))
            FIND_IF_NONE(doctor, RESULT_SKIP, "Not tried, since the check cuda failed.");
    if (!doctor->has_found)
        run_trial(doctor, "peers");
}
