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

_hwprobe.h_ documents each function's arguments, flags and errors, and who owns
what. _example.c_ in the documentation lists the usable accelerators and follows
changes.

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

*hwprobe_use_local*, *hwprobe_use_root*, *hwprobe_use_file*, *hwprobe_use_daemon*
	Take them only from probing, a snapshot, a saved profile or the daemon.

## Settings

*hwprobe_set_config*, *hwprobe_set_python*
	As *--config* and *--python* in *hwprobectl*(1).

*hwprobe_set_timeout*
	How long a call may wait before it gives -ETIMEDOUT. The daemon gets at most
	half. Under WSL2, asking Windows or Python about the daemon's profile has a
	limit of its own.

*hwprobe_set_autostart*, *hwprobe_set_wake*
	Whether a question may start the daemon, or wake a card once for its facts.

*hwprobe_need_only*
	The keys, or the condition, that the caller will look at. Sensors are then
	read, and Windows asked, only if those depend on them; the rest of the
	profile may be incomplete.

## Questions

*hwprobe_message*, *hwprobe_next_warning*, *hwprobe_source*, *hwprobe_version*
	Why the last call failed or said no, what else went wrong, where the answer
	came from, and the library's version.

*hwprobe_get_profile*, *hwprobe_get_class*, *hwprobe_for_caller*
	The machine's profile, its class alone, and a copy in which the devices that
	this process cannot use are unusable.

*hwprobe_get_readings*, *hwprobe_read*
	As in *hwprobectl-readings*(1). The second is cheaper to repeat. The worker ends
	4 s after the last call, or with the _hwprobe_.

*hwprobe_get_sensors*, *hwprobe_get_profile_sensors*, *hwprobe_get_events*, *hwprobe_get_jobs*
	The sensors now or as last read, the daemon's recent events, and the jobs of
	*hwprobectl-ps*(1).

*hwprobe_check*, *hwprobe_select*
	Test a condition, or apply a selector; see *hwprobe-conditions*(7).

*hwprobe_advise*, *hwprobe_advise_for*, *hwprobe_parse_size*
	The record of *hwprobectl-advise*(1), the same for a model of a given size, and
	the bytes of a size such as "20G".

*hwprobe_get_runtime_devices*
	The accelerators as this process's "cuda", "rocm" or "xpu" numbers them. An
	instance is its card with _instance_id_, and a card that is counted but ignored
	has an empty _id_. _order_is_guess_ is true for unlike NVIDIA cards, unless
	*CUDA_DEVICE_ORDER* is _PCI_BUS_ID_.

## Records

Answers are records, with the keys in *org.hwprobe.Probe1*(5). Those that a newer
daemon adds are kept, at any depth. The functions *hwprobe_record\_*... list a
record's keys, give its values and the items of its lists, print it as JSON, and
free it.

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
_message_. *profile_changed* follows each settled change and a restart.
*daemon_stopped* means that none is in reach, and *daemon_started* that one is again;
a new one's seq begins at 1. *events_missed* means that the daemon no longer has some
that came before the next.

# SEE ALSO

*hwprobectl*(1), *org.hwprobe.Probe1*(5), *hwprobed*(8)
