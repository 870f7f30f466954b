/* Has torch multiply two matrices on the device that `advise` names. */
#include "cli/diagnose/doctor.h"

/* The first import from a network disk, or one that compiles kernels, takes this long. */
#define TORCH_USEC (180 * USEC_PER_SEC)

static const unsigned char try_torch[] = {
#include "cli/diagnose/try_torch.py.inc"
    0
};

/* The build of torch that each API needs, as try_torch.py names it. */
static const struct build {
    const char *vendor;
    const char *name;
    const char *title;
} builds[] = { { "nvidia", "cuda", "CUDA" }, { "amd", "hip", "ROCm" }, { "intel", "xpu", "XPU" } };

static const struct build *build_for(json_object *device)
{
    FOREACH (build, builds)
        if (accelerator_is_from(device, build->vendor) && !accelerator_is_kind(device, "ai_card"))
            return build;
    return NULL;
}

static void explain_idle(struct doctor *doctor, json_object *advice, json_object *facts)
{
    json_object *device =
        doc_find(profile_devices(doctor->machine), "id", doc_string(advice, "device_id"));
    const struct build *needed = build_for(device);
    const char *name =
        device ? doc_string(device, "name") : doc_string(doctor->machine, "gpu_name");
    const char *start = TEXT("torch %s works, but on the CPU, while %s idles",
                             doc_string(facts, "version"), *name ? name : "an accelerator");

    if (doc_is(advice, "device", "cpu"))
        FIND(doctor, RESULT_WARN, TEXT("%s: %s.", start, doc_string(advice, "device_why")),
             "See the access check, and the *_VISIBLE_DEVICES variables.");
    else if (needed && !doc_is(facts, "build", needed->name))
        FIND(doctor, RESULT_WARN,
             TEXT("%s: this torch was built without %s.", start, needed->title),
             TEXT("Install a %s build of torch in this Python.", needed->title));
    else
        FIND(doctor, RESULT_WARN,
             TEXT("%s: torch finds no %s device.", start, doc_string(advice, "device")),
             needed ? "Use a build of torch for this GPU and this driver, or a newer driver."
                    : "Install the vendor's build of torch, or its plugin.",
             .output = doc_string(facts, "why_not"));
}

static void explain_failure(struct doctor *doctor, json_object *facts, const struct answer *answer)
{
    const char *error = doc_string(facts, "error");
    const char *how = *error ? "failed" : *answer->problem ? answer->problem : "ended early";

    if (doc_is(facts, "stage", "import"))
        FIND(doctor, RESULT_FAIL, TEXT("Importing torch %s.", how),
             "Install torch again, in a clean environment.", .output = error);
    else if (doc_get(facts, "right"))
        FIND(doctor, RESULT_FAIL, TEXT("The product was right, but Python then %s.", how),
             "Look for libraries of another version in LD_LIBRARY_PATH: hwprobectl report");
    else
        FIND(doctor, RESULT_FAIL,
             TEXT("torch %s %s on %s.", doc_string(facts, "version"), how,
                  doc_get(facts, "device") ? doc_string(facts, "device") : "starting the device"),
             strstr(error, "out of memory")
                 ? "The device's memory is full. End the process that holds it."
                 : "Use a build of torch for this device and this driver.",
             .output = error);
}

static void judge(struct doctor *doctor, json_object *advice, json_object *facts,
                  const struct answer *answer)
{
    const char *trial =
        TEXT("torch %s multiplied two %s matrices on %s", doc_string(facts, "version"),
             doc_string(facts, "dtype"), doc_string(facts, "device"));
    bool has_better = !doc_is(advice, "device", "cpu") ||
                      !(doc_is(doctor->machine, "accelerator", "none") ||
                        startswith(doc_string(doctor->machine, "accelerator"), "npu:"));

    if (doc_get(facts, "right") && !doc_bool(facts, "right"))
        FIND(doctor, RESULT_FAIL, TEXT("%s, and the result is wrong.", trial),
             "Use a build of torch for this device. If it stays wrong, suspect the hardware.");
    else if (!doc_get(facts, "right") || *answer->problem)
        explain_failure(doctor, facts, answer);
    else if (doc_is(facts, "device", "cpu") && has_better)
        explain_idle(doctor, advice, facts);
    else
        FIND(doctor, RESULT_PASS, TEXT("%s, and the result is right.", trial));
}

void check_torch(struct doctor *doctor)
{
    cleanup(answer_clear) struct answer answer = { 0 };
    const char *python = doctor->cli->python ?: "python3";
    hwprobe_record *record = NULL;

    if (!doctor_has_profile(doctor))
        return;
    if (hwprobe_advise(doctor->cli->context, (hwprobe_record *)doctor->machine, &record) < 0) {
        FIND(doctor, RESULT_SKIP,
             TEXT("No device is advised: %s.", hwprobe_message(doctor->cli->context)));
        return;
    }

    cleanup(doc_freep) json_object *advice = record_doc(record);
    outside_run(
        (struct child_request){ ARGV(python, "-c", (const char *)try_torch,
                                     doc_string(advice, "device"), doc_string(advice, "dtype")),
                                .timeout_usec = TORCH_USEC },
        &answer);

    cleanup(doc_freep) json_object *facts = answer_facts(&answer);
    if (answer.code == -ENOENT && !doctor->cli->python)
        FIND(doctor, RESULT_SKIP, "There is no python3 in PATH.");
    else if (!doc_get(facts, "stage"))
        FIND(doctor, RESULT_FAIL,
             TEXT("%s: %s.", python, *answer.problem ? answer.problem : "gave no answer"),
             "Name a working Python 3 with --python.");
    else if (doc_bool(facts, "absent"))
        FIND(doctor, RESULT_SKIP, TEXT("%s has no torch. --python names another.", python));
    else
        judge(doctor, advice, facts, &answer);
}
