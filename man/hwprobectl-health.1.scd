hwprobectl-health(1)

# NAME

hwprobectl-health - whether the hardware can be trusted, and what to do if not

# SYNOPSIS

*hwprobectl health* [*--format* nagios|npd] [*--json*]

*hwprobectl acknowledge* _ID_|machine|all

*hwprobectl history* [*--since* _TIME_] [_ID_] [*--json*]

*hwprobectl inhibit* *--* _COMMAND_...

# DESCRIPTION

Each accelerator, each NIC and the machine is _ok_, _degraded_ (it works, but is
slower or at risk) or _failed_ (give it no new work). The machine is as bad as its
worst device. A program's own error is a finding of severity _info_, which changes
no health. _health.md_ in the documentation lists every finding, and what clears it.

*health* prints one line for a monitor, then each finding with its action, worst
first, then what it could not check. Unless stdout is a terminal, the first line
ends with how many accelerators are in each state, as Nagios's figures; a
missing card counts as failed.

*acknowledge* asks the daemon to clear the findings of one device, of the
machine, or of all. Only root may. A missing device is forgotten. What the
hardware still reports stays, and is named on stderr, except that a narrow link, a
port that is down and the like are accepted until they change.

A daemon's last findings count after it has stopped, until the next boot, since
stopping it cures nothing. *acknowledge* then clears them for other commands. It
opens no gate, and the daemon has them again when it starts.

*history* lists the findings that were degraded or failed, across boots and
newest last: those that are open, and the last 256 that ended, with at most 32
of one code on one device. Each ended by _boot_, _reset_, _quiet_, _gone_,
_removal_ of the card, or _acknowledged:USER_, who is the caller of sudo or else
the one who logged in. It needs the daemon.

*inhibit* runs a reset or a driver's upgrade, as root, while no part of hwprobe
has a device open:

	sudo hwprobectl inhibit -- nvidia-smi --gpu-reset -i 0

It first waits up to 15 s for every _hwprobe-worker_ to end, and names one that
does not. Meanwhile the daemon reads no device and answers from what it knew, so
a driver that is unbound closes no gate; readings are _resting_. The kernel's log
and the machine's own sensors still count. The pause ends with *inhibit*, however
that ends, and it returns after a new scan. A daemon that restarts in the pause
scans sysfs once, and publishes what it finds. A client that cannot see
_/run/hwprobe_, as in a container, is not paused when it probes by itself.

An _ID_ is spelled as for *IgnoreDevices* in *hwprobe.conf*(5), or is a UUID or a
serial number. *acknowledge* also takes a NIC's name.

# OPTIONS

*--format* npd
	For node-problem-detector: one line of less than 80 bytes, and the status 1
	for both degraded and failed.

*--since* _TIME_
	Leave out what ended before _2026-03-02_, _"2026-03-02 09:00"_, _@SECONDS_ or a
	span ago, such as _7d_.

*--json*
	For *health*, an object with _health_, _findings_ and _unchecked_; for *history*,
	a list of findings. See *org.hwprobe.Probe1*(5).

# WHAT IS NOT CHECKED

_unchecked_ lists any of these. The first six do not change the exit status.

*kernel_log*, *early_kernel_log*
	The log could not be read (see *hwprobe-klog*(8)); or its start had been
	overwritten when hwprobe first read it.

*history*
	The answer is not from a daemon with a state folder. So a missing device goes
	unnoticed, no rate is measured, and acknowledgements are unknown.

*vendor_tools*
	A vendor's library is absent, turned off or failing.

*counters*
	A device's driver hung when asked for them, or withheld some, as during a reset.

*inhibited*
	*inhibit* is running.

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

A sleeping device is left asleep, and keeps the findings that it had.

# EXIT STATUS

*health*: 0 ok, 1 degraded, 2 failed, 3 could not tell, or misuse.

*acknowledge*: 0, or 1 if it was refused or a finding stays; 2 on misuse.

*inhibit*: the command's; 125 if there was no pause, 126 or 127 if it could not run.

# SEE ALSO

*hwprobectl*(1), *hwprobectl-diff*(1), *hwprobe.conf*(5), *hwprobed*(8)
