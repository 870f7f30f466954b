#include "device/slots.h"

#define SLOTS_FOLDER "/sys/bus/pci/slots"

/* A slot's address has no function, and may be that of a bridge on the card. */
void slots_fill(struct scan *scan)
{
    cleanup(strv_clear) struct strv names = { 0 };
    const char *nearest[LIMIT_ACCELERATORS] = { 0 };
    char address[32];

    if (scan->devices.count)
        names = root_list(scan->root, SLOTS_FOLDER, "");
    STRV_FOREACH (name, &names) {
        if (ROOT_READ_LINE(scan->root, TEXT(SLOTS_FOLDER "/%s/address", name), address) < 0)
            continue;
        for (size_t i = 0; i < scan->devices.count; i++) {
            struct device *device = scan->devices.items[i];
            const char *hop = strstr(device->pci_path.folder, TEXT("/%s.", address));

            if (hop && (!nearest[i] || hop > nearest[i])) {
                nearest[i] = hop;
                TEXT_COPY(device->slot, name);
            }
        }
    }
}
