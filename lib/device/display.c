#include "device/display.h"

#include "util/pci_address.h"
#include "util/text.h"

bool display_is_connected(struct root *root, const char *bus_id)
{
    const char *folder = TEXT(PCI_FOLDER "/%s/drm", bus_id);
    cleanup(strv_clear) struct strv cards = root_list_numbered(root, folder, "card");

    STRV_FOREACH (card, &cards) {
        cleanup(strv_clear) struct strv connectors =
            root_list(root, TEXT("%s/%s", folder, card), card);

        STRV_FOREACH (name, &connectors)
            if (root_line_is(root, TEXT("%s/%s/%s/enabled", folder, card, name), "enabled") ||
                root_line_is(root, TEXT("%s/%s/%s/status", folder, card, name), "connected"))
                return true;
    }
    return false;
}
