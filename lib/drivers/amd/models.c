#include "drivers/amd/models.h"

#define NAMES_FILE "/usr/share/libdrm/amdgpu.ids"

// clang-format off
#define APU(first, last, name) { 0x1002, first, last, name, "gpu_integrated" }

const struct pci_model amd_models[] = {
    { 0x1002, 0x4752, 0x4752, .excluded = true }, /* Rage XL and ES1000: old servers' consoles */
    { 0x1002, 0x515e, 0x515e, .excluded = true },
    /* With no driver bound, only the id tells an APU from a card. */
    APU(0x1114, 0x1114, "AMD Radeon 840M / 860M (Krackan)"),
    APU(0x1304, 0x1307, NULL), /* Kaveri; 1308 is its audio */
    APU(0x1309, 0x131d, NULL),
    APU(0x13c0, 0x13c0, "AMD Radeon Graphics (Granite Ridge)"),
    APU(0x13fe, 0x13fe, NULL), /* Cyan Skillfish */
    APU(0x1435, 0x1435, "AMD Custom GPU (Sephiroth)"),
    APU(0x1506, 0x1506, "AMD Radeon 610M (Mendocino)"),
    APU(0x150e, 0x150e, "AMD Radeon 880M / 890M (Strix)"),
    APU(0x1586, 0x1586, "AMD Radeon 8050S / 8060S (Strix Halo)"),
    APU(0x15bf, 0x15bf, "AMD Radeon 740M / 760M / 780M (Phoenix)"),
    APU(0x15c8, 0x15c8, "AMD Radeon 740M (Phoenix 2)"),
    APU(0x15d8, 0x15d8, NULL), /* Picasso */
    APU(0x15dd, 0x15dd, NULL), /* Raven */
    APU(0x15e7, 0x15e7, NULL), /* Barcelo */
    APU(0x1636, 0x1636, NULL), /* Renoir */
    APU(0x1638, 0x1638, NULL), /* Cezanne */
    APU(0x163f, 0x163f, NULL), /* Van Gogh */
    APU(0x164c, 0x164f, NULL), /* Lucienne, Rembrandt, Raphael, Phoenix */
    APU(0x1681, 0x1681, NULL), /* Rembrandt */
    APU(0x1900, 0x1902, NULL), /* Phoenix 3 and 4, Krackan 2 */
    APU(0x4136, 0x4137, NULL), /* the chipsets RS100 to RS740 */
    APU(0x4237, 0x4237, NULL),
    APU(0x4336, 0x4337, NULL),
    APU(0x4437, 0x4437, NULL),
    APU(0x5834, 0x5835, NULL),
    APU(0x5954, 0x5955, NULL),
    APU(0x5974, 0x5975, NULL),
    APU(0x5a41, 0x5a42, NULL),
    APU(0x5a61, 0x5a62, NULL),
    APU(0x7834, 0x7835, NULL),
    APU(0x791e, 0x791f, NULL),
    APU(0x793f, 0x7942, NULL),
    APU(0x796c, 0x796f, NULL),
    APU(0x74a0, 0x74a0, "AMD Instinct MI300A"),
    APU(0x9610, 0x9616, NULL), /* RS780 */
    APU(0x9640, 0x964f, NULL), /* Sumo */
    APU(0x9710, 0x9715, NULL), /* RS880 */
    APU(0x9802, 0x980a, NULL), /* Wrestler */
    APU(0x9830, 0x983f, NULL), /* Kabini */
    APU(0x9850, 0x985f, NULL), /* Mullins */
    APU(0x9874, 0x9874, NULL), /* Carrizo */
    APU(0x98e4, 0x98e4, NULL), /* Stoney */
    APU(0x9900, 0x9901, NULL), /* Trinity and Richland; 9902 is their audio */
    APU(0x9903, 0x99a4, NULL),
    { 0x1002, 0x74a1, 0x74a1, "AMD Instinct MI300X" },
    { 0x1002, 0x74a5, 0x74a5, "AMD Instinct MI325X" },
    { 0 },
};
// clang-format on

/* The runs of ids in the two modules' own tables. amdgpu's alias claims them all, and is wrong. */
const struct id_range amd_before_gcn[] = {
    { 0x3150, 0x5fff }, { 0x6700, 0x677f }, { 0x6840, 0x685f },
    { 0x6880, 0x68ff }, { 0x7100, 0x72ff }, { 0x7834, 0x796f },
    { 0x9400, 0x980f }, { 0x9900, 0x99af }, { 0 },
};

/* Southern and Sea Islands, which either module drives. */
static const struct id_range first_gcn[] = {
    { 0x1304, 0x131d }, { 0x6600, 0x667f }, { 0x6780, 0x67bf },
    { 0x6800, 0x683f }, { 0x9830, 0x985f }, { 0 },
};

void amd_choose_module(const struct device *device, struct module_choice *choice)
{
    bool takes_either = id_is_in(device->device_id, first_gcn);
    bool is_old = takes_either || id_is_in(device->device_id, amd_before_gcn);

    if (is_old) {
        choice->modules = takes_either ? "radeon amdgpu" : "radeon";
        choice->firmware = takes_either ? "radeon amdgpu" : "radeon";
    }
    choice->is_narrowed = device->device_id;
    TEXT_FORMAT(choice->cure, "Install the %s driver if need be, then run: sudo modprobe %s",
                is_old ? "radeon" : "amdgpu", is_old ? "radeon" : "amdgpu");
}

/* A line is "744C,\tC8,\tAMD Radeon RX 7900 XTX": one id can be several products. */
void amd_read_marketing_name(struct scan *scan, struct device *device)
{
    cleanup(freep) char *text = NULL;
    uint64_t revision;

    if (scan_previous_if_unread(scan, device) ||
        root_read_hex(scan->root, DEVICE_FILE(device, "revision"), &revision) < 0 ||
        root_read_text(scan->root, NAMES_FILE, &text) < 0)
        return;

    const char *start = TEXT("\n%04X,\t%02X,\t", device->device_id, (unsigned)revision);
    const char *line = strstr(text, start);
    if (line)
        TEXT_COPY(device->name,
                  TEXT("%.*s", (int)strcspn(line + strlen(start), "\n"), line + strlen(start)));
}
