/* What can be wrong with a device or a machine. Scripts match on the codes, so they only grow. */
#pragma once

#include "util/base.h"

enum severity { SEVERITY_INFO, SEVERITY_DEGRADED, SEVERITY_FAILED };

enum action { ACTION_NONE, ACTION_RESTART_JOB, ACTION_RESET, ACTION_REBOOT, ACTION_SERVICE };

enum clearing {
    CLEARS_GONE,   /* when a check no longer sees it */
    CLEARS_QUIET,  /* when it has not happened for a while */
    CLEARS_RESET,  /* when the device is reset, its driver lets go of it, or the machine boots */
    CLEARS_REBOOT, /* when the machine boots */
    CLEARS_PERSON, /* when it is acknowledged */
};

enum {
    FINDING_ACCEPTABLE = 1 << 0,   /* may be how the machine was built, so a person can accept it */
    FINDING_AT_ONCE = 1 << 1,      /* needs no patience if it is there at the first check */
    FINDING_PROVES_RESET = 1 << 2, /* only a reset makes the hardware stop saying it */
    FINDING_IF_IT_WORKED = 1 << 3, /* is a fault only in a device that worked until this boot */
    FINDING_UNTIL_USABLE = 1 << 4, /* says nothing of a device that a driver has taken since */
};

/*
 * A row: name, code, severity, action, what clears it, the seconds for which a check has to see it,
 * flags, and what it means. docs/health.md lists them, and a test holds it to this.
 */
// clang-format off
#define FINDINGS(X) \
    X(PROGRAM_ERROR, "program_error", INFO, RESTART_JOB, QUIET, 0, 0, "A program's work on it failed or hung") \
    X(DRIVER_NOTICE, "driver_notice", INFO, NONE, QUIET, 0, 0, "Its driver logged a notice") \
    X(DEVICE_RESET, "device_reset", INFO, NONE, QUIET, 0, 0, "Its driver reset it") \
    X(MEMORY_CORRECTED, "memory_corrected", INFO, NONE, QUIET, 0, 0, "A memory error was corrected") \
    X(MEMORY_CONTAINED, "memory_contained", INFO, RESTART_JOB, QUIET, 0, 0, "A memory error was contained") \
    X(LINK_NOTICE, "link_notice", INFO, NONE, QUIET, 0, 0, "A link had an error and carried on") \
    X(NO_FABRIC_MANAGER, "fabric_manager_stopped", INFO, SERVICE, GONE, 300, 0, "Its fabric manager does not seem to be running") \
    X(PROBE_NOTICE, "probe_notice", INFO, SERVICE, RESET, 0, FINDING_UNTIL_USABLE, "Its driver tried to start it and gave up") \
    X(CONTROLLER_SILENT, "controller_silent", DEGRADED, REBOOT, QUIET, 0, 0, "Its power controller keeps leaving messages unanswered") \
    X(PCIE_REPLAY_RATE, "pcie_replay_rate", DEGRADED, SERVICE, QUIET, 0, 0, "Its PCIe link has to repeat packets too often") \
    X(PEER_RECOVERY_RATE, "peer_recovery_rate", DEGRADED, SERVICE, QUIET, 0, 0, "Its links to other GPUs have to be retrained too often") \
    X(MEMORY_ERROR_RATE, "memory_error_rate", DEGRADED, SERVICE, QUIET, 0, 0, "Its memory needs correcting too often") \
    X(PCIE_ERROR_RATE, "pcie_error_rate", DEGRADED, SERVICE, QUIET, 0, 0, "Its PCIe link needs correcting too often") \
    X(PEER_ERROR_RATE, "peer_error_rate", DEGRADED, SERVICE, QUIET, 0, 0, "Its links to other GPUs need correcting too often") \
    X(REMAP_PENDING, "remap_pending", DEGRADED, RESET, GONE, 0, FINDING_PROVES_RESET, "Bad memory stays in use until the device is reset") \
    X(MEMORY_WORN, "memory_worn", DEGRADED, SERVICE, GONE, 0, FINDING_ACCEPTABLE, "Much of its memory has had to be retired") \
    X(PCIE_UNCORRECTED, "pcie_uncorrected", DEGRADED, RESET, RESET, 0, 0, "A PCIe transaction was lost") \
    X(LINK_NARROW, "link_narrow", DEGRADED, SERVICE, GONE, 3, FINDING_ACCEPTABLE | FINDING_AT_ONCE, "Its PCIe link is narrower than both ends allow") \
    X(PEER_LINK_DOWN, "peer_link_down", DEGRADED, RESET, GONE, 10, FINDING_ACCEPTABLE | FINDING_AT_ONCE, "Some of its links to other GPUs are down") \
    X(FABRIC_LIMITED, "fabric_limited", DEGRADED, SERVICE, GONE, 0, FINDING_ACCEPTABLE, "Its fabric has less than its full capacity") \
    X(SLOWDOWN, "hardware_slowdown", DEGRADED, SERVICE, GONE, 60, 0, "Its hardware holds it to half speed or less") \
    X(THERMAL_SLOWDOWN, "thermal_slowdown", DEGRADED, SERVICE, GONE, 20, FINDING_AT_ONCE, "Heat holds it to half speed or less") \
    X(POWER_BRAKE, "power_brake", DEGRADED, SERVICE, GONE, 20, FINDING_AT_ONCE, "The power supply holds it to half speed or less") \
    X(POWER_CABLE, "power_cable", DEGRADED, SERVICE, REBOOT, 0, 0, "A power cable is not connected") \
    X(ENGINE_TIMEOUT, "engine_timeout", DEGRADED, RESET, RESET, 0, 0, "It did not switch between programs in time") \
    X(DRAIN_REQUIRED, "drain_required", DEGRADED, RESET, RESET, 0, 0, "Its driver asks that traffic to other GPUs be stopped") \
    X(PORT_DOWN, "port_down", DEGRADED, SERVICE, GONE, 60, FINDING_ACCEPTABLE, "A network port is no longer active") \
    X(PORT_SLOW, "port_slow", DEGRADED, SERVICE, GONE, 10, FINDING_ACCEPTABLE, "A network port is slower than it was before") \
    X(PORT_FLAPPING, "port_flapping", DEGRADED, SERVICE, QUIET, 0, 0, "A network port keeps losing its link") \
    X(PORT_ERROR_RATE, "port_error_rate", DEGRADED, SERVICE, QUIET, 0, 0, "A network port receives too many damaged symbols") \
    X(MEMORY_UNCORRECTED, "memory_uncorrected", FAILED, RESET, RESET, 0, FINDING_PROVES_RESET, "Its memory had an uncorrectable error") \
    X(HARDWARE_ERROR, "hardware_error", FAILED, REBOOT, REBOOT, 0, 0, "It had an uncorrectable hardware error") \
    X(REMAP_FAILED, "remap_failed", FAILED, SERVICE, GONE, 0, 0, "Bad memory cannot be taken out of use") \
    X(FIRMWARE_FAULT, "firmware_fault", FAILED, RESET, RESET, 0, 0, "Its firmware or controller stopped") \
    X(PEER_LINK_FAILED, "peer_link_failed", FAILED, RESET, RESET, 0, 0, "A link to another GPU failed") \
    X(SWITCH_FAILED, "switch_failed", FAILED, REBOOT, REBOOT, 0, 0, "A switch between the GPUs had a fatal error") \
    X(FABRIC_FAILED, "fabric_failed", FAILED, RESET, GONE, 0, 0, "It could not join its fabric") \
    X(FABRIC_NOT_READY, "fabric_not_ready", FAILED, SERVICE, GONE, 300, 0, "It has not joined its fabric") \
    X(RESET_REQUIRED, "reset_required", FAILED, RESET, RESET, 0, FINDING_PROVES_RESET, "Its driver says that it needs a reset") \
    X(REBOOT_REQUIRED, "reboot_required", FAILED, REBOOT, REBOOT, 0, 0, "Its driver says that the machine needs a reboot") \
    X(OFF_THE_BUS, "off_the_bus", FAILED, REBOOT, REBOOT, 0, 0, "It has fallen off the bus") \
    X(START_FAILED, "start_failed", FAILED, REBOOT, RESET, 0, 0, "Its driver could not start it") \
    X(PROBE_FAILED, "probe_failed", FAILED, SERVICE, RESET, 0, FINDING_UNTIL_USABLE, "Its driver tried to start it and gave up") \
    X(OPEN_FAILED, "open_failed", FAILED, SERVICE, RESET, 0, 0, "No program can open it") \
    X(RESUME_FAILED, "resume_failed", FAILED, RESET, RESET, 0, 0, "It did not resume from sleep") \
    X(WEDGED, "wedged", FAILED, RESET, RESET, 0, 0, "Its driver could not reset it, and has given up") \
    X(PCIE_FATAL, "pcie_fatal", FAILED, RESET, RESET, 0, 0, "Its PCIe link had a fatal error") \
    X(NOT_RESPONDING, "not_responding", FAILED, REBOOT, GONE, 0, 0, "It has stopped responding") \
    X(DRIVER_MISMATCH, "driver_mismatch", FAILED, REBOOT, GONE, 0, 0, "Its driver and libraries differ, so no new program can use it") \
    X(DRIVER_FAILED, "driver_failed", FAILED, SERVICE, GONE, 60, FINDING_ACCEPTABLE | FINDING_IF_IT_WORKED, "It worked in an earlier boot, but now no driver has started it") \
    X(RECOVERY_MODE, "recovery_mode", FAILED, SERVICE, GONE, 0, FINDING_ACCEPTABLE, "Its firmware did not start, and it waits to be flashed") \
    X(RECURRING, "recurring_fault", FAILED, SERVICE, PERSON, 0, 0, "A fault keeps coming back after resets and reboots") \
    X(HOST_MEMORY, "host_memory_uncorrected", FAILED, SERVICE, PERSON, 0, 0, "The machine's memory had an uncorrectable error") \
    X(MISSING, "missing", FAILED, SERVICE, PERSON, 0, 0, "A device that this machine had is missing") \
    X(EXPECTATION_UNMET, "expectation_unmet", FAILED, SERVICE, GONE, 0, 0, "The machine is not as expected")
// clang-format on

#define FINDING_NAME(name, ...) FINDING_##name,
enum finding { FINDING_NONE, FINDINGS(FINDING_NAME) FINDING_COUNT };

struct finding_row {
    const char *code;
    enum severity severity;
    enum action action;
    enum clearing clears;
    unsigned debounce_sec;
    unsigned flags;
    const char *meaning;
};

extern const struct finding_row findings[FINDING_COUNT];

const char *severity_name(enum severity severity);
const char *action_name(enum action action);
