/* The Access Control Services of a PCIe port, as its `config` file holds them. */
#pragma once

#include <stddef.h>

/* As in the kernel's pci_regs.h. */
enum {
    EXTENDED_START = 0x100,
    CONFIG_SIZE = 0x1000,
    CAPABILITY_ACS = 0x0d,
    ACS_CONTROL = 6,
    ACS_SIZE = 8
};
enum { ACS_REQUEST_REDIRECT = 0x4, ACS_COMPLETION_REDIRECT = 0x8, ACS_DIRECT_TRANSLATED = 0x40 };

/* Where the capability is, or 0. */
static inline size_t acs_find(const unsigned char *config, size_t size)
{
    size_t at = EXTENDED_START;

    /* The list may be a circle. */
    for (int steps = 0; steps < CONFIG_SIZE / 8 && at >= EXTENDED_START && at + ACS_SIZE <= size;
         steps++) {
        if (config[at] == CAPABILITY_ACS && !config[at + 1])
            return at;
        at = (size_t)(config[at + 3] << 4 | config[at + 2] >> 4) & ~3U;
    }
    return 0;
}
