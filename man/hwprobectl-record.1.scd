hwprobectl-record(1)

# NAME

hwprobectl-record - run a command, say what it used, and trace the hardware

# SYNOPSIS

*hwprobectl record* [*--summary* _FILE_] [*--output* _TRACE_ [*--merge* _TRACE_]...] [*--interval* _SEC_] *--* _COMMAND_...

# DESCRIPTION

Runs _COMMAND_, and then says on standard error what it used of each device, how
hot they got, and which faults and resets arose meanwhile. If it failed, the
last line says whether the hardware is the likely cause.

Processes that outlive the command are left running. _record.md_ in the
documentation describes the output and its limits.

# OPTIONS

*--summary* _FILE_
	Write the same as JSON, once the command has ended.

*--output* _TRACE_
	Write a trace in Chrome's JSON format. It replaces the file once the command
	has started.

*--merge* _TRACE_
	After the command has ended, add the events of such a trace, as from
	viztracer or torch.profiler. If it is missing or broken, a message says so,
	the events before the fault are kept, and the exit status stays the
	command's. May be repeated.

*--interval* _SEC_
	The pause between samples, from _10ms_ to _1h_. The default is _1s_. Each
	sample of a Kunlun card runs a short-lived program.

# SUMMARY

An object with _seconds_, _exit_status_, _devices_ and _findings_ (the codes that
arose on the machine, or on another device that it may have used). After a failure, _hardware_at_fault_ is _yes_,
_maybe_, _no_ or _unknown_. A device has, where known:

*id*, *evidence*
	The accelerator, and why it counts: a _process_ of the job was on it, it
	was _given_ to the job, or its _totals_ rose.

*peak_mem_bytes*
	Of the job's processes; or else of its instances, or of the device.

*mean_busy_percent*, *energy_mj*, *peak_temp_mc*
	Of the whole device. *shared* is true if it had other processes too.

*throttled_seconds*
	By each cause that occurred; see *throttled* in *hwprobectl-readings*(1).

*findings*
	The codes that arose, or happened again.

# SIGNALS

SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1 and SIGUSR2 are passed to the command,
unless the terminal has sent them to it as well. Recording goes on until the
command ends. During a merge they stop the merge.

# EXIT STATUS

That of the command, or 128 + _N_ if signal _N_ ended it. 1 if recording could not
begin, or the command succeeded but a file could not be written in full; 2 on misuse;
126 if the command cannot be run; 127 if it is not found.

# EXAMPLE

	hwprobectl run cuda -- hwprobectl record --summary job.json -- python train.py

# SEE ALSO

*hwprobectl*(1), *hwprobed*(8), *hwprobe.conf*(5)
