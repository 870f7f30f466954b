hwprobectl-health(1)

# NAME

hwprobectl-health - whether the hardware can be trusted, and what to do if not

# SYNOPSIS

*hwprobectl health* [*--format* nagios|npd] [*--json*]

*hwprobectl acknowledge* _ID_|machine|all

# DESCRIPTION

Each accelerator, and the machine, is _ok_, _degraded_ (it works, but is slower
or at risk) or _failed_ (give it no new work). The machine is as bad as its
worst device. The tag *healthy* holds while it is ok. A program's own error is a
finding of severity _info_, which changes no health. _health.md_ in the
documentation lists every finding, and what clears it.

*health* prints one line for a monitor, then each finding with its action, worst
first, then what it could not check. Unless stdout is a terminal, the first line
ends with how many accelerators are in each state, as Nagios's figures.

*acknowledge* asks the daemon to clear the findings of one accelerator (by id or
bus id), of the machine, or of all. Only root may. A missing device is
forgotten. A narrow link and the like are accepted as they are, until they
change. What the hardware still reports stays, and is named on stderr.

# OPTIONS

*--format* npd
	For node-problem-detector: one line of less than 80 bytes, and the status 1
	for both degraded and failed.

*--json*
	An object with _health_, _findings_ (see *org.hwprobe.Probe1*(5)) and
	_unchecked_.

# WHAT IS NOT CHECKED

_unchecked_ lists any of these. The first five do not change the exit status.

*kernel_log*, *early_kernel_log*
	The log could not be read (see *hwprobe-klog*(8)); or its start had been
	overwritten when hwprobe first read it.

*history*
	The answer is not from a daemon with a state folder. So no device is missed,
	no rate is measured, and nothing that was acknowledged is known to be.

*vendor_tools*
	A vendor's library is absent, turned off or failing.

*counters*
	A device's driver hung when asked for them, or withheld some, as during a reset.

The others are checks that this machine should have. With one of them and no
fault, the answer is UNKNOWN.

*no_answer*
	A device has not answered in time. The daemon fails it after a minute, since a
	sound driver can stall.

*daemon*
	The daemon runs and does not answer. Its last findings still count, also for
	*run*, *env*, *advise* and the exports.

*state*
	The state file cannot be written; or it was damaged, until
	*acknowledge machine*.

*lost_kernel_log*
	The kernel overwrote records that the daemon had not read. It lasts until the
	next boot, or *acknowledge machine*.

*expectations*
	The configuration has a mistake that may have cost an *Expect*.

*driver*
	A device that worked before this boot has no driver yet. After a minute it has failed.

An _ID_ may be spelled as for *IgnoreDevices* in *hwprobe.conf*(5), or be a UUID.

A sleeping device is left asleep, and keeps the findings that it had.

# EXIT STATUS

*health*: 0 ok, 1 degraded, 2 failed, 3 could not tell, or misuse.

*acknowledge*: 0 if the daemon took it, 1 if not, 2 on misuse.

# SEE ALSO

*hwprobectl*(1), *hwprobectl-diff*(1), *hwprobe.conf*(5), *hwprobed*(8)
