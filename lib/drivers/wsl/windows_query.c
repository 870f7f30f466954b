#include "drivers/wsl/windows_query.h"

#include "util/child.h"
#include "util/number.h"
#include "util/text.h"

#define SCRIPT                                                                                     \
    "[Console]::OutputEncoding = [Text.Encoding]::UTF8; "                                          \
    "Get-PnpDevice -Class ComputeAccelerator,Display -PresentOnly -ErrorAction SilentlyContinue "  \
    "| Select-Object Class,FriendlyName,InstanceId,Status | ConvertTo-Json"

/* "PCI\VEN_1022&DEV_17F0&..." as "1022:17f0". The rest of an instance id identifies the machine. */
static const char *pci_id(const char *instance, char *buffer, size_t size)
{
    const char *vendor = startswith(instance, "PCI\\VEN_"), *device = strstr(instance, "&DEV_");
    uint64_t vendor_id, device_id;

    if (!vendor || !device || parse_hex(TEXT("%.4s", vendor), &vendor_id) < 0 ||
        parse_hex(TEXT("%.4s", device + strlen("&DEV_")), &device_id) < 0)
        return NULL;
    return text_format(buffer, size, "%04x:%04x", (unsigned)vendor_id, (unsigned)device_id);
}

static int take_device(json_object *device, json_object *records)
{
    const char *instance = doc_string(device, "InstanceId");
    char id[16], name[128];

    /* Remote-desktop and other virtual displays hang off SWD\ or ROOT\. */
    if (startswith(instance, "SWD\\") || startswith(instance, "ROOT\\") ||
        !*doc_string(device, "FriendlyName") || doc_length(records) >= LIMIT_ACCELERATORS)
        return 0;

    json_object *record = json_object_new_object();
    TEXT_COPY(name, doc_string(device, "FriendlyName"));
    int r = doc_set_string(record, "name", name);
    keep_error(&r, doc_set_string(record, "class", TEXT("%.32s", doc_string(device, "Class"))));
    keep_error(&r, doc_set_known_string(record, "pci_id", pci_id(instance, id, sizeof id)));
    if (doc_is(device, "Status", "Error"))
        keep_error(&r, doc_set_bool(record, "failing", true));
    return keep_error(&r, doc_append(records, record));
}

int windows_devices_parse(const char *text, json_object *records)
{
    cleanup(doc_freep) json_object *devices = NULL;
    struct error unused;

    if (doc_parse(text, &unused, &devices) < 0)
        return -EPROTO;
    /* ConvertTo-Json leaves the brackets off a list of one. */
    if (json_object_is_type(devices, json_type_object))
        return take_device(devices, records);

    int r = 0;
    DOC_FOREACH (device, devices)
        keep_error(&r, take_device(device, records));
    return r;
}

int windows_query(uint64_t timeout_usec, json_object *records)
{
    /* Windows' folders are in PATH for a login, but not for a service or under sudo. */
    static const char *const programs[] = {
        "powershell.exe",
        "/mnt/c/Windows/System32/WindowsPowerShell/v1.0/powershell.exe",
    };

    FOREACH (program, programs) {
        const char *argv[] = {
            *program, "-NoProfile", "-NonInteractive", "-Command", (SCRIPT), NULL
        };
        struct child_request request = { argv, .timeout_usec = timeout_usec };
        cleanup(child_result_clear) struct child_result result = { 0 };
        cleanup(freep) char *text = NULL;

        /* The status says nothing: it is 1 as soon as one of the two classes is empty. */
        int r = child_run(&request, &result);
        if (r != -ENOENT && r != -EACCES)
            return r ?: text_decode(result.output, result.size, &text)
                     ?: windows_devices_parse(text, records);
    }
    return -ENOENT;
}
