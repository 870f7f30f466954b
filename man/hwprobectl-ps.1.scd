hwprobectl-ps(1)

# NAME

hwprobectl-ps - who uses, claims and waits for each accelerator

# SYNOPSIS

*hwprobectl* [*--json*] *ps* [_SELECTOR_]

# DESCRIPTION

Prints a row for each job on the accelerators, or on those that match
_SELECTOR_, and then the queue of *hwprobectl-run*(1). The processes below one
*run* are one job. The table fits the terminal, or 80 columns in a pipe. It names
devices by index, _2/1_ being an instance of card 2, and has in brackets memory
that is claimed and not yet in use.

It shows only what _/proc_ shows the caller. Memory that no visible process owns
gets a row without a pid, from 1% of the card and 64 MiB. The daemon learns
nothing of processes.

# KEYS

With *--json* it is an array. What is unknown is left out.

*state*
	_running_; _claimed_, for a claim with no process on the device yet; or
	_waiting_, in order of arrival.

*pid*, *user*, *command*, *command_line*, *unit*, *container*
	A process that is stuck in the kernel has no _command_line_, since reading
	that would wait too. At most 4,095 bytes of it are kept.

*devices*
	The ids of its accelerators or instances; of a waiter, those that it could
	use, of which it wants *count*.

*mem_bytes*, *claimed_bytes*, *busy_percent*
	Each summed over its devices.

*since_usec*
	When it started, claimed or began to wait, in microseconds since 1970.

*cpu_usec*, *ram_bytes*, *stopped*
	Of the process _pid_. A stopped waiter holds nobody up.

*unowned*
	True for the row of memory that no visible process owns.

# EXIT STATUS

0, also with no job; 1 on failure; 2 for a malformed selector.

# SEE ALSO

*hwprobectl-top*(1), *hwprobectl-readings*(1), *hwprobectl-run*(1)
