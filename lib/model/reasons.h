/* Why a device cannot be used. Scripts match on the codes, so they are only ever added. */
#pragma once

#include "model/doc.h"

/* The man page lists them, and a test holds it to this. */
#define REASONS(X)                                                                                 \
    X(NO_DRIVER, "no_driver")                                                                      \
    X(NODE_MISSING, "node_missing")                                                                \
    X(FIRMWARE_MISSING, "firmware_missing")                                                        \
    X(PROBE_FAILED, "probe_failed")                                                                \
    X(IOMMU_OFF, "iommu_off")                                                                      \
    X(PASSTHROUGH, "passthrough")                                                                  \
    X(NOT_RESPONDING, "not_responding")                                                            \
    X(VERSION_MISMATCH, "version_mismatch")                                                        \
    X(UNAVAILABLE, "unavailable")                                                                  \
    X(HOST_ONLY, "host_only")                                                                      \
    X(PERMISSION_DENIED, "permission_denied")                                                      \
    X(BLOCKED_BY_CGROUP, "blocked_by_cgroup")                                                      \
    X(HIDDEN_BY_VARIABLE, "hidden_by_variable")

/* What lies behind a reason, where there is evidence for it. */
#define CAUSES(X)                                                                                  \
    X(BAR_UNASSIGNED, "bar_unassigned")                                                            \
    X(NOMODESET, "nomodeset")                                                                      \
    X(BLACKLISTED, "blacklisted")                                                                  \
    X(MODULE_NOT_BUILT, "module_not_built")                                                        \
    X(SECURE_BOOT, "secure_boot")                                                                  \
    X(FIRMWARE_ABSENT, "firmware_absent")                                                          \
    X(IOMMU_DISABLED, "iommu_disabled")                                                            \
    X(DRIVER_TOO_NEW, "driver_too_new")                                                            \
    X(DRIVER_TOO_OLD, "driver_too_old")                                                            \
    X(WRONG_DRIVER, "wrong_driver")                                                                \
    X(WRONG_FLAVOUR, "wrong_flavour")                                                              \
    X(MODULE_NOT_INSTALLED, "module_not_installed")                                                \
    X(MODULE_NOT_LOADED, "module_not_loaded")                                                      \
    X(DRIVER_IN_CONTAINER, "driver_in_container")                                                  \
    X(ADAPTER_FAILED, "adapter_failed")                                                            \
    X(FABRIC_MANAGER_STOPPED, "fabric_manager_stopped")                                            \
    X(TARGET_UNSUPPORTED, "target_unsupported")                                                    \
    X(SMALL_BAR, "small_bar")                                                                      \
    X(RECOVERY_MODE, "recovery_mode")                                                              \
    X(EXCLUDED, "excluded")                                                                        \
    X(FABRIC_NOT_READY, "fabric_not_ready")                                                        \
    X(COMPUTE_PROHIBITED, "compute_prohibited")                                                    \
    X(NO_MIG_INSTANCE, "no_mig_instance")                                                          \
    X(OFF_THE_BUS, "off_the_bus")                                                                  \
    X(RESET_REQUIRED, "reset_required")                                                            \
    X(DRIVER_HANGS, "driver_hangs")                                                                \
    X(DRIVER_GAVE_UP, "driver_gave_up")                                                            \
    X(WEDGED, "wedged")

#define REASON_NAME(name, code) REASON_##name,
enum reason { REASON_NONE, REASONS(REASON_NAME) REASON_COUNT };

#define CAUSE_NAME(name, code) CAUSE_##name,
enum cause { CAUSE_NONE, CAUSES(CAUSE_NAME) CAUSE_COUNT };

/* "" for CAUSE_NONE, and CAUSE_NONE for a code that is none of ours. */
const char *cause_code(enum cause cause);
enum cause cause_parse(const char *code);

/* It lies in how the driver is installed or the machine is set up. These come first in CAUSES. */
static inline bool cause_is_in_setup(enum cause cause)
{
    return cause > CAUSE_NONE && cause <= CAUSE_MODULE_NOT_LOADED;
}

/* The same, with NULL for REASON_NONE. */
const char *reason_code(enum reason reason);
enum reason reason_parse(const char *code);

/* These take an accelerator's record. */
bool reason_is(json_object *device, enum reason reason);
/* It takes away the cause of an earlier reason. */
int reason_set(json_object *device, enum reason reason, const char *words);
