/* CUDA's builds, chosen by the driver and by the architecture. */
#include "runtimes/vendors.h"

enum { KEPLER_2 = 35, MAXWELL = 50, AMPERE = 80, NEWEST_CAPABILITY = 121 };

/* For want of a version: the wheels that it runs ask least of a driver. */
#define ASSUMED_DRIVER "570"

/* 0 if it is unknown. */
static int find_capability(json_object *device)
{
    int64_t capability;

    if (parse_int(startswith(doc_string(device, "target"), "sm_") ?: "", &capability) == 0 &&
        capability > 0 && capability < 1000)
        return (int)capability;
    return pci_range_value(nvidia_capabilities, device);
}

static void set_cuda_max(const char *version, int capability, struct plan *plan)
{
    const struct cuda_driver *driver = NULL;
    long branch = strtol(version, NULL, 10);
    char *why = plan->cuda_max_why;

    for (const struct cuda_driver *row = cuda_drivers; row->branch && row->branch <= branch; row++)
        driver = row;
    if (!driver) {
        text_copy(why, TEXT_SIZE,
                  branch ? TEXT("driver %s is older than CUDA 11", version)
                         : "the driver's version is unknown");
        return;
    }

    int cuda = driver->cuda;
    /* Windows drivers, which WSL reports, run a few numbers past their branch. */
    if (!driver[1].branch && branch >= driver->branch + 5)
        text_format(why, TEXT_SIZE, "at least: driver %s is " PAST_THE_TABLES, version);
    else
        text_format(why, TEXT_SIZE, "the newest that driver %s knows in full", version);
    for (const struct cuda_retirement *row = cuda_retirements; capability && row->last_cuda; row++)
        if (capability < row->below_capability && row->last_cuda < cuda) {
            cuda = row->last_cuda;
            text_format(why, TEXT_SIZE, "the last with sm_%d, though driver %s knows newer ones",
                        capability, version);
        }
    TEXT_FORMAT(plan->cuda_max, "%d.%d", cuda / 100, cuda % 100);
}

/* Code for X.y runs on X.z above it, but not on a Jetson. PTX runs on all that comes later. */
static bool has_code(const struct planning *planning, const struct cuda_wheel *wheel,
                     int capability)
{
    const char *list = streq(planning->arch, "x86_64")    ? wheel->x86_64
                       : streq(planning->arch, "aarch64") ? wheel->aarch64
                                                          : "";
    int least = doc_is(planning->device, "source", "tegra") ? capability : capability / 10 * 10;

    for (int code = least; code <= capability; code++)
        if (text_has_word(list, TEXT("%d", code)))
            return true;
    return *list && wheel->has_ptx && capability > NEWEST_CAPABILITY;
}

/* A NULL `driver` runs them all. */
static const struct cuda_wheel *find_wheel(const struct planning *planning, int capability,
                                           const char *driver)
{
    for (const struct cuda_wheel *wheel = cuda_wheels; wheel->name; wheel++)
        if ((!driver || strverscmp(driver, wheel->least_driver) >= 0) &&
            has_code(planning, wheel, capability))
            return wheel;
    return NULL;
}

bool cuda_wheel_runs_on(const struct planning *planning, const char *name, int capability)
{
    for (const struct cuda_wheel *wheel = cuda_wheels; wheel->name; wheel++)
        if (streq(wheel->name, name))
            return has_code(planning, wheel, capability);
    return false;
}

static void explain_no_wheel(const struct planning *planning, int capability, struct plan *plan)
{
    const struct cuda_wheel *with_new_driver = find_wheel(planning, capability, NULL);

    if (doc_is(planning->device, "source", "tegra")) {
        TEXT_COPY(plan->wheel_why, "this Jetson needs NVIDIA's build of PyTorch for its JetPack");
    } else if (with_new_driver) {
        TEXT_FORMAT(plan->wheel_why, "driver %s is too old for every wheel with code for sm_%d",
                    doc_string(planning->device, "driver_version"), capability);
        plan->hint = "Install a newer NVIDIA driver.";
        plan->torch_type = NULL;
    } else {
        TEXT_FORMAT(plan->wheel_why, "no wheel for %s has code for sm_%d", planning->arch,
                    capability);
        /* From Maxwell on, PyTorch can still be built from its source. */
        if (capability < MAXWELL)
            plan->torch_type = NULL;
    }
}

static void set_wheel(const struct planning *planning, const char *version, int known,
                      struct plan *plan)
{
    int capability = known ?: doc_is(planning->device, "source", "tegra") ? 87 : AMPERE;
    const struct cuda_wheel *wheel =
        find_wheel(planning, capability, *version ? version : ASSUMED_DRIVER);

    if (!wheel && !*version)
        wheel = find_wheel(planning, capability, NULL);
    if (!wheel) {
        explain_no_wheel(planning, capability, plan);
        return;
    }

    const char *code = !known ? "a guess: the card's architecture is unknown, or " PAST_THE_TABLES
                       : known > NEWEST_CAPABILITY
                           ? TEXT("its PTX should run on sm_%d, which is " PAST_THE_TABLES, known)
                           : TEXT("it has code for sm_%d", known);
    plan->wheel = wheel->name;
    TEXT_FORMAT(plan->wheel_why, "%s; %s; torch %s", code,
                *version ? TEXT("it runs on driver %s", version)
                         : TEXT("it needs driver %s, and this one's version is unknown",
                                wheel->least_driver),
                wheel->torch);
}

void plan_nvidia(const struct planning *planning, struct plan *plan)
{
    json_object *device = planning->device;
    const char *version = doc_string(device, "driver_version");
    int capability = find_capability(device);

    if (capability && capability < KEPLER_2) {
        TEXT_FORMAT(plan->backend_why, "sm_%d is too old for CUDA 11", capability);
        return;
    }

    plan->worth = capability && capability < MAXWELL     ? WORTH_OLD_CARD
                  : doc_is(device, "mem_kind", "shared") ? WORTH_OLD_CARD
                                                         : WORTH_CUDA;
    plan->backend = plan->torch_type = "cuda";
    plan->capability = capability;
    plan->has_bf16 = capability >= AMPERE;
    if (!doc_is(device, "source", "tegra"))
        plan->unknown_why = "NVML did not describe it: are libnvidia-ml.so.1 and hwprobe-worker "
                            "installed?";
    TEXT_COPY(plan->backend_why, "NVIDIA's driver offers CUDA on this device");
    set_cuda_max(version, capability, plan);
    set_wheel(planning, version, capability, plan);
}
