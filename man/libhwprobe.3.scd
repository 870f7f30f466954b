libhwprobe(3)

# NAME

libhwprobe - ask what hardware this machine has, and hear when that changes

# SYNOPSIS

```
#include <hwprobe.h>

cc program.c $(pkg-config --cflags --libs hwprobe)
```

# DESCRIPTION

Functions that return _int_ give a negative errno on failure, and then leave
their outputs alone. The library never prints or exits, and loads no vendor
library into the caller. An object is for one thread at a time,
together with the records and watches that came from it.

_hwprobe.h_ has the prototypes and who owns what. _example.c_ in the
documentation lists the usable accelerators and follows changes.

A daemon that does not answer in 2.5 s is given up on for the next 10 s, with a
warning. One that answers is waited for while it takes readings. Without the daemon,
sensors and accelerators, and under a timeout all else too, are read in a child
process, _hwprobe-worker_. A device or sensor that hangs is left out, with a
warning, and keeps that child until its driver lets go. The library starts no thread.

libsystemd is loaded when the bus is first used. Without it, or when built with
*-Dbus=disabled*, the library always probes, and a watch is -EOPNOTSUPP.

## Sources

*hwprobe_new*, *hwprobe_free*
	Answers come from the file that *HWPROBE_PROFILE* names; else from the
	daemon; else from probing; else, where _/proc_ and _/sys_ are hidden too,
	from _/run/hwprobe/profile.json_. The worker
	is looked for in *HWPROBE_LIBEXEC_DIR* if that is
	set; else beside the library, in the library's prefix, and where it was
	installed.

*hwprobe_use_local*, *hwprobe_use_root*, *hwprobe_use_file*
	Take them from this machine without the daemon, from a snapshot, or from a
	saved profile.

*hwprobe_use_daemon*
	Take them from the daemon alone. Without one, questions fail.

## Settings

*hwprobe_set_config*
	Another *hwprobe.conf*(5), in which a mistake is an error. One in the
	system's is skipped, with a warning.

*hwprobe_set_timeout*
	How long a call may wait for the daemon and the hardware before it
	gives -ETIMEDOUT. The daemon gets at most half. Under WSL2, asking Windows or
	Python about the daemon's profile has a limit of its own.

*hwprobe_set_autostart*
	Whether a question has the bus start the daemon.

*hwprobe_set_wake*
	Whether a sleeping card is woken once, for facts that nothing has cached.

*hwprobe_set_python*
	As *--python* in *hwprobectl*(1).

*hwprobe_need_only*
	The keys, or the condition, that the caller will look at. Sensors are then
	read, and Windows asked, only if those depend on them; the rest of the
	profile may be incomplete. The word _readings_ says that *hwprobe_read* follows,
	so that a vendor's library starts once for both.

## How it went

*hwprobe_message*
	Why the last call failed, or why a condition does not hold.

*hwprobe_next_warning*
	What went wrong without making a call fail, each thing once; then NULL.

*hwprobe_source*
	Where the last answer came from: _daemon_, _local_, _snapshot_ or _file_.

*hwprobe_version*
	Of the library that is running.

## Questions

*hwprobe_get_profile*
	The machine's profile, the same for every caller. It has each device's verdict
	and health.

*hwprobe_get_class*
	Its _hardware_class_ alone.

*hwprobe_for_caller*
	A copy in which the devices that this process cannot use are unusable, with
	their reasons, and the class and tags follow. No device is opened.

*hwprobe_get_readings*, *hwprobe_read*
	A record whose key _readings_ lists them, as in *hwprobectl-readings*(1). The
	second takes a profile that the caller has, and gives processes only with
	*HWPROBE_READ_PROCESSES*. With *HWPROBE_READ_QUICK* it gives only what takes
	no vendor's library and no second sample. The worker ends
	4 s after the last call, or with the _hwprobe_.

*hwprobe_get_sensors*, *hwprobe_get_profile_sensors*
	A record whose key _sensors_ lists them. The second does not probe again,
	but gives those of the last profile or readings.

*hwprobe_get_events*
	A record whose key _events_ lists those that the daemon still has.

*hwprobe_select*
	How many accelerators match a selector, and a record whose key
	_accelerators_ lists them; see *hwprobe-conditions*(7).

*hwprobe_check*
	1 if a condition holds of a profile, 0 if not, -EINVAL if it is malformed;
	see *hwprobe-conditions*(7).

*hwprobe_advise*
	The device, build, dtype, threads and memory that a server should start with;
	see *hwprobectl-advise*(1).

*hwprobe_advise_for*, *hwprobe_parse_size*
	The same for a model of _need_bytes_, which the second makes of a text such as
	"20G". If nothing has room it gives -ENOSPC, unless the flag is
	*HWPROBE_ADVISE_EVEN_IF_NONE*. *HWPROBE_ADVISE_MACHINE* leaves out the caller's limits.

*hwprobe_get_jobs*
	A record whose key _jobs_ lists them, as in *hwprobectl-ps*(1).

*hwprobe_get_runtime_devices*
	A record whose key _accelerators_ lists them as this process's "cuda", "rocm" or
	"xpu" numbers them. An instance is its card with _instance_id_, and a card that
	is counted but ignored has an empty _id_. _order_is_guess_ is true for unlike
	NVIDIA cards, unless *CUDA_DEVICE_ORDER* is _PCI_BUS_ID_.

## Records

A profile, an accelerator, a cluster, a sensor and an event are all records,
with the keys in *org.hwprobe.Probe1*(5). Those that a newer daemon adds are
kept, at any depth.

*hwprobe_record_key*, *hwprobe_record_type*, *hwprobe_record_type_at*
	The keys in order, and what a key or an item holds.

*hwprobe_record_string*, *hwprobe_record_int*, *hwprobe_record_bool*, *hwprobe_record_double*, *hwprobe_record_child*
	One value. A missing key gives NULL or -ENOENT.

*hwprobe_record_count*, *hwprobe_record_string_at*, *hwprobe_record_int_at*, *hwprobe_record_bool_at*, *hwprobe_record_double_at*, *hwprobe_record_at*
	The items of a list. A record inside another belongs to that one.

*hwprobe_record_list_at*
	A list inside a list, as a record whose items are under the key NULL.

*hwprobe_record_json*, *hwprobe_record_free*
	The record as JSON text, and its release.

## Changes

*hwprobe_watch_new*, *hwprobe_watch_new_since*, *hwprobe_watch_free*
	Subscribe from now on, or from after an event seen earlier. This succeeds
	with no daemon or bus, and carries on when they appear or restart.
	Subscribe first and get the profile second, to miss nothing.

*hwprobe_watch_fd*
	A descriptor for the caller's own loop. It never changes. After *fork*(2),
	the child calls this again before it polls; both processes then get every
	event.

*hwprobe_watch_next*
	When that is readable: 1 and an event, or 0 if there is none for now. It
	never waits.

Besides the daemon's events there are four types that have only _type_ and
_message_:

[[ *profile_changed*
:[ get the profile again; one for each settled change, and after a restart
|  *daemon_stopped*
:  there is no daemon, or none in reach, and so no events
|  *daemon_started*
:  there is one again; if it is a new one, seq begins at 1
|  *events_missed*
:  the daemon no longer has some that came before the next

# SEE ALSO

*hwprobectl*(1), *org.hwprobe.Probe1*(5), *hwprobed*(8)
