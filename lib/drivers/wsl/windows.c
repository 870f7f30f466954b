#include "drivers/wsl/windows.h"

#include "device/drivers.h"
#include "drivers/wsl/windows_query.h"
#include "model/reasons.h"
#include "util/child.h"
#include "util/number.h"

/* Importing torch takes many seconds on a cold disk. */
#define PYTHON_TIMEOUT_USEC (60 * USEC_PER_SEC)
#define PYTHON_CHECK                                                                               \
    "import sys, torch_directml; sys.exit(0 if torch_directml.device_count() > 0 else 1)"

#define DIRECTML_REASON                                                                            \
    "Only Windows drives this GPU; from WSL it is reached through DirectML. torch-directml pins "  \
    "its own torch, so give it a virtual environment of its own: python3 -m venv dml && "          \
    "dml/bin/pip install torch-directml. Then check with: hwprobectl --python dml/bin/python"
#define RYZEN_AI_REASON                                                                            \
    "This NPU is an MCDM device, which WSL does not forward, so it works only from a Windows "     \
    "process. Three things must hold there, or the model silently runs on the CPU: load "          \
    "onnxruntime_vitisai_ep.dll (not the light provider, onnxruntime_providers_ryzenai.dll); put " \
    "its folder on the DLL search path; and quantize to A16W8 (A8W8 is ignored). "                 \
    "AMD_AIE2P_4x8_CMC_Overlay in the log shows that it worked."
#define NVIDIA_REASON                                                                              \
    "Windows has this GPU, but has not given WSL its CUDA libraries. Install the current NVIDIA "  \
    "driver in Windows, never in Linux, then run: wsl.exe --update"
#define OTHER_NPU_REASON                                                                           \
    "This NPU is an MCDM device, which WSL does not forward. Use it from a Windows process, "      \
    "which WSL can start: python.exe SCRIPT"
#define FAILING_REASON                                                                             \
    "Windows says that this device is disabled or has failed. Mend that first, in: cmd.exe /c "    \
    "devmgmt.msc. "

static json_object *ask_once(struct scan *scan)
{
    json_object *records = doc_get(scan->answers, "windows");
    uint64_t timeout = scan->config->vendor_timeout_usec;

    if (!root_is_live(scan->root))
        return records;
    if (!scan->config->vendor_tools)
        return NULL;
    if (records || (scan->steps && !scan->steps->begin(scan->steps, "Windows", 3 * timeout)))
        return records;

    records = json_object_new_array();
    if (doc_set(scan->answers, "windows", records) < 0)
        return NULL;
    windows_query(timeout, records);
    return records;
}

static const char *vendor_of(json_object *record, const struct pci_model **ret_model,
                             const struct driver **ret_driver)
{
    static const char *const makers[] = { "nvidia", "amd", "intel", "qualcomm" };
    const char *id = doc_string(record, "pci_id");
    const char *name = text_lower(TEXT("%s", doc_string(record, "name")));
    uint64_t vendor, device;

    if (strlen(id) == strlen("1022:17f0") && parse_hex(TEXT("%.4s", id), &vendor) == 0 &&
        parse_hex(id + strlen("1022:"), &device) == 0) {
        *ret_model = drivers_find_pci_model((unsigned)vendor, (unsigned)device, ret_driver);
        return drivers_vendor_name((unsigned)vendor);
    }
    FOREACH (maker, makers)
        if (strstr(name, *maker))
            return *maker;
    return "unknown";
}

static const char *gpu_kind(json_object *record, const char *vendor, const struct pci_model *model)
{
    if (model && model->kind)
        return model->kind;
    /* Our table has AMD's APUs and Intel's cards, so the rest are the other kind. */
    if (streq(vendor, "nvidia") || (streq(vendor, "amd") && doc_get(record, "pci_id")))
        return "gpu_discrete";
    return "gpu_integrated";
}

static bool linux_sees(json_object *devices, json_object *record, const char *vendor)
{
    DOC_FOREACH (device, devices) {
        bool same =
            doc_get(record, "pci_id") && doc_is(device, "pci_id", doc_string(record, "pci_id"));

        if (!doc_is(device, "source", "wsl-interop") &&
            (same || (streq(vendor, "nvidia") && accelerator_has_api(device, "cuda")) ||
             (streq(vendor, "amd") && !doc_is(record, "class", "ComputeAccelerator") &&
              accelerator_has_api(device, "rocm"))))
            return true;
    }
    return false;
}

static const char *route_reason(bool npu, const char *vendor)
{
    if (npu)
        return streq(vendor, "amd") ? RYZEN_AI_REASON : OTHER_NPU_REASON;
    return streq(vendor, "nvidia") ? NVIDIA_REASON : DIRECTML_REASON;
}

static int add_device(struct scan *scan, json_object *devices, json_object *record)
{
    const struct pci_model *model = NULL;
    const struct driver *driver = NULL;
    const char *vendor = vendor_of(record, &model, &driver), *pci_id = doc_string(record, "pci_id");
    bool npu =
        doc_is(record, "class", "ComputeAccelerator") || (driver && streq(driver->kind, "npu"));
    bool amd = streq(vendor, "amd");
    char id[96], reason[1024];

    for (size_t n = 0; n == 0 || doc_find(devices, "id", id); n++)
        TEXT_FORMAT(id, "windows-%.16s-%zu", *pci_id ? pci_id : npu ? "npu" : "gpu", n);
    if ((!npu && streq(vendor, "unknown")) || linux_sees(devices, record, vendor) ||
        scan_ignores(scan, (const char *[]){ id, vendor, pci_id, NULL }))
        return 0;

    json_object *device = json_object_new_object();
    int r = doc_set_string(device, "id", id);
    keep_error(&r, doc_set_string(device, "kind", npu ? "npu" : gpu_kind(record, vendor, model)));
    keep_error(&r, doc_set_string(device, "vendor", vendor));
    keep_error(&r, doc_set_string(device, "name", doc_string(record, "name")));
    keep_error(&r, doc_set_bool(device, "usable", false));
    keep_error(&r, doc_set_string(device, "source", "wsl-interop"));
    keep_error(&r, doc_set_known_string(device, "pci_id", pci_id));
    keep_error(&r, doc_set_string(device, "route",
                                  !npu  ? "directml"
                                  : amd ? "ryzenai-ep-windows"
                                        : "windows"));
    keep_error(&r, reason_set(device, REASON_HOST_ONLY,
                              TEXT_FORMAT(reason, "%s%s",
                                          doc_bool(record, "failing") ? FAILING_REASON : "",
                                          route_reason(npu, vendor))));
    return keep_error(&r, doc_append(devices, device));
}

int windows_add_devices(struct scan *scan, json_object *profile)
{
    json_object *devices = profile_devices(profile);
    int r = 0;

    if (!doc_is(profile, "host_os", "wsl2") || doc_find(devices, "source", "wsl-interop"))
        return 0;
    DOC_FOREACH (record, ask_once(scan))
        if (*doc_string(record, "name") && doc_length(devices) < LIMIT_ACCELERATORS)
            keep_error(&r, add_device(scan, devices, record));
    return r;
}

int windows_try_directml(const char *python, json_object *profile, struct error *error)
{
    const char *argv[] = { python, "-c", PYTHON_CHECK, NULL };
    cleanup(child_result_clear) struct child_result result = { 0 };
    json_object *devices = profile_devices(profile);

    if (!doc_find(devices, "route", "directml"))
        return 0;

    int r =
        child_run(&(struct child_request){ argv, .timeout_usec = PYTHON_TIMEOUT_USEC }, &result);
    if (r < 0 && r != -ETIMEDOUT && r != -EFBIG)
        return error_set(error, r, "cannot run %s: %s", python, strerror(-r));
    if (r < 0 || result.status != 0)
        return 0;

    DOC_FOREACH (device, devices) {
        if (!doc_is(device, "route", "directml"))
            continue;
        keep_error(&r, doc_set_bool(device, "usable", true));
        keep_error(&r, doc_set(device, "apis", doc_new_words("directml")));
        json_object_object_del(device, "reason_code");
        json_object_object_del(device, "reason");
    }
    return r;
}
