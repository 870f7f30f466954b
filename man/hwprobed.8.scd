hwprobed(8)

# NAME

hwprobed - publish the machine's hardware profile on the system bus

# SYNOPSIS

*hwprobed* [*--root* _DIR_ | *--profile* _FILE_] [*--config* _FILE_] [*--runtime-dir* _DIR_]
\[*--state-dir* _DIR_] [*--check-config*]

# DESCRIPTION

*hwprobed* keeps a profile of the machine, follows changes, and publishes them as
described in *org.hwprobe.Probe1*(5). It needs no privileges, never writes to sysfs
and never holds a device open.

The bus name is taken once the first scan is published, and systemd is told
then. The daemon stays in the foreground.

# OPTIONS

*--root* _DIR_
	Serve the snapshot in _DIR_. No vendor tool is run, and no configuration is
	read unless *--config* names it.

*--profile* _FILE_
	Serve a saved profile. It is read again on SIGHUP and at each *Rescan*.

*--config* _FILE_
	Read _FILE_ and _FILE_.d/\*.conf instead of the system's; see
	*hwprobe.conf*(5).

*--runtime-dir* _DIR_
	Keep the files in _DIR_ instead of _/run/hwprobe_.

*--state-dir* _DIR_
	Keep what outlives a boot in _DIR_ instead of _$STATE_DIRECTORY_ or
	_/var/lib/hwprobe_. With *--root* or *--profile* there is no default.

*--check-config*
	Exit 0 if a reload would take the configuration and the profile that it
	names, and else 1, naming the mistake. It needs no bus, and starts nothing.

# WHAT IT NOTICES

Hotplug
	Uevents of PCI, platform, USB, DRM, accel, RDMA, CPU, memory, thermal and hwmon
	devices and of modules: udevd's where it runs, else the kernel's. A scan
	begins 30 ms after the last event of a burst, or 2 s after the first if
	they keep coming. Lost uevents cause a scan.

Nodes
	NVIDIA's nodes are made without a uevent, so _/dev_ is watched.

Resume
	On logind's signal, or the jump of the clock, everything is asked again.

Silent faults
	While there are accelerators, the awake ones are checked every
	*CheckInterval* for having fallen off the bus and for a driver upgrade. Their
	error counters are read then too. The kernel's log is followed through
	*hwprobe-klog*(8), or in a snapshot from _dev/kmsg_.

Heat and RDMA ports
	These are polled, since most changes are not announced; see _thermal.md_.

Load, memory and power are sampled only while somebody asks. Every read of a device
runs in _hwprobe-worker_, with a deadline; _architecture.md_ says what follows a
hang. If a scan fails, the last good profile stays.

# FILES

These are replaced atomically, are in place before the signal that announces
them, and stay when the daemon stops. If they cannot be written the daemon says
so, goes on answering, and tries again at each scan and poll. One that is
deleted is put back.

_/run/hwprobe/profile.json_
	The profile, with its volatile keys as they were at the last change.

_/run/hwprobe/env_
	The main facts as variables; see *hwprobectl-export*(1).

_/run/hwprobe/tags/TAG_
	An empty file for each tag that holds.

_/run/hwprobe/devices/ID_
	For each usable accelerator, the variables that make a program use it and
	hide the other vendors' GPUs from CUDA, ROCm and Level Zero, for
	*EnvironmentFile=*; see *hwprobe-gate*(8).

_/run/hwprobe/working/ID_
	The same, while it has not failed.

_/run/hwprobe/changed/ID_
	When its facts or health last changed. Its format is private.

_/run/hwprobe/answers.json_
	What vendors' libraries said, and the state of each sensor that is warm or worse,
	so that a restart wakes no card and changes no tag. Its format is private.

_/run/hwprobe/inhibit_, _inhibit.lock_
	Locked by *hwprobectl inhibit*.

_/var/lib/hwprobe/history.jsonl_
	The faults that have ended, one on each line.

_/var/lib/hwprobe/health.json_
	The devices that this machine has had, and the open findings. It is private,
	and has a format version. A damaged one is renamed _health.json.bad_, with a
	number if there is such a file already.

# LOG

Each event is a journal entry with MESSAGE_ID=7f3c1b9e5a2d4c68b0e49d17a6c3f852
and the fields HWPROBE_EVENT, HWPROBE_SUBJECT, HWPROBE_OLD, HWPROBE_NEW,
HWPROBE_SEQ and HWPROBE_INSTANCE; a fault also has HWPROBE_SEVERITY and
HWPROBE_ACTION. Critical heat has priority _crit_, what has failed or stopped
responding _err_, and what is degraded, heat or the loss of a usable device _warning_.

# SIGNALS

SIGHUP reloads the configuration, as *hwprobe.conf*(5) describes, and asks vendor
tools again. SIGTERM and SIGINT stop the daemon.

# ENVIRONMENT

*DBUS_SYSTEM_BUS_ADDRESS*, *HWPROBE_PROFILE* and *HWPROBE_LIBEXEC_DIR* are as in
*hwprobectl*(1).

# EXIT STATUS

0 after SIGTERM or SIGINT. 1 if it cannot start (no bus, the name is taken, a
bad tree or *--profile*), loses the bus, or finds a mistake with
*--check-config*. 2 on misuse.

# SEE ALSO

*hwprobectl*(1), *libhwprobe*(3), *hwprobe.conf*(5), *org.hwprobe.Probe1*(5),
*hwprobe-gate*(8), *hwprobe-klog*(8)
