#include "util/pci_address.h"

#include "util/number.h"
#include "util/text.h"

bool bus_id_parse(const char *text, char ret_bus_id[32])
{
    static const char separators[] = "::.";
    static const uint64_t most[] = { UINT32_MAX, 0xff, 0x1f, 7 };
    uint64_t parts[4];

    for (size_t i = 0; i < ELEMENTS(parts); i++) {
        size_t length = strcspn(text, separators);

        if (text[length] != separators[i] ||
            parse_hex(TEXT("%.*s", (int)length, text), &parts[i]) < 0 || parts[i] > most[i])
            return false;
        text += length + 1;
    }
    text_format(ret_bus_id, 32, "%04x:%02x:%02x.%x", (unsigned)parts[0], (unsigned)parts[1],
                (unsigned)parts[2], (unsigned)parts[3]);
    return true;
}

bool bus_id_same_slot(const char *bus_id, const char *other)
{
    return *bus_id && strncmp(bus_id, other, strlen(bus_id) - 1) == 0;
}
