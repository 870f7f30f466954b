hwprobectl-top(1)

# NAME

hwprobectl-top - a live screen of the accelerators and their jobs

# SYNOPSIS

*hwprobectl top* [_SELECTOR_] [*--interval* _SEC_] [*--count* _N_]

# DESCRIPTION

Each accelerator and instance has a row: its index as the vendor's tool counts,
whose it is or _free_ if *run* would take it, and its load, memory, heat and power.
From 140 columns it also has clocks, fan, link and address. Below are the findings,
charts where there is room, and then each process, claim and waiter as in
*hwprobectl-ps*(1), with its CPU and RAM. Sizes are in MiB, and work in selectors
as shown.

The values are those of *hwprobectl-readings*(1). A process that opens a device
long after it started can take a minute to show, for each thousand processes on the
machine.

When standard output is no terminal, it prints each sample as *readings* does;
with *--json*, as one line.

# OPTIONS

*--interval* _SEC_
	The pause between samples, from _100ms_ to _1h_. The default is _1s_.

*--count* _N_
	End after _N_ samples.

# KEYS

*?* lists the keys that scroll, mark, sort and filter, and *q* quits. *x* sends the
marked process a signal after a question that names it, through a pidfd where the
kernel has them, so that a reused pid is safe.

# ENVIRONMENT

Outside a UTF-8 locale, bars are drawn in ASCII. The screen needs
_libncursesw.so.6_, which no other verb loads.

# SEE ALSO

*hwprobectl*(1), *hwprobectl-ps*(1), *hwprobectl-readings*(1)
