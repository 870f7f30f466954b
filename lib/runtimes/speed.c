/* A rough speed for ranking devices, from the makers' data sheets. None of it was measured. */
#include "model/classify.h"
#include "runtimes/vendors.h"

/* A device that tells neither its units nor its size competes as a middling card. */
enum { USUAL_GFLOPS = 1000, UNITS_PER_GB = 3, USUAL_GB = 8, MOST_GB = 48, SHARED_UNITS = 8 };

/* Dense 16-bit GFLOPS of one multiprocessor, of the most common card from each capability on. */
static const struct {
    int from, gflops;
} multiprocessors[] = {
    { 1, 250 },  { 60, 400 },  { 70, 1500 }, { 75, 800 },    { 80, 2900 },
    { 86, 900 }, { 89, 1300 }, { 90, 7500 }, { 100, 15000 }, { 110, 1300 },
};

/* The same of one compute unit, by the start of the target. The last that fits counts. */
static const struct {
    const char *target;
    int gflops;
} compute_units[] = {
    { "gfx", 250 },    { "gfx9", 450 },  { "gfx908", 1500 }, { "gfx90a", 1700 }, { "gfx94", 4300 },
    { "gfx95", 9800 }, { "gfx10", 550 }, { "gfx11", 1300 },  { "gfx12", 3000 },
};

int64_t speed_estimate(json_object *device, const struct plan *plan)
{
    int64_t gflops = 0, units = MIN(doc_int(device, "compute_units"), LIMIT_CPUS);
    int64_t gigabytes = (accelerator_memory(device) + GIB / 2) / GIB;

    FOREACH (row, multiprocessors)
        if (plan->capability >= row->from)
            gflops = row->gflops;
    FOREACH (row, compute_units)
        if (startswith(doc_string(device, "target"), row->target))
            gflops = row->gflops;

    /* Larger cards are mostly faster ones, but the size of RAM says nothing of a GPU. */
    if (units <= 0 || !gflops)
        units = doc_is(device, "mem_kind", "shared")
                    ? SHARED_UNITS
                    : UNITS_PER_GB * MIN(gigabytes > 0 ? gigabytes : USUAL_GB, MOST_GB);
    return plan->worth * units * (gflops ?: USUAL_GFLOPS);
}
