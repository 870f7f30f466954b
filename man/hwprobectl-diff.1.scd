hwprobectl-diff(1)

# NAME

hwprobectl-diff - compare the lasting facts of profiles, or find the odd ones

# SYNOPSIS

*hwprobectl diff* _OLD.json_ [_NEW.json_] [*--json*]

*hwprobectl diff* _A.json_ _B.json_ _C.json_... [*--json*]

*hwprobectl diff* *--like* _GOLDEN.json_ [_NEW.json_...] [*--json*]

# DESCRIPTION

Compares a profile that *hwprobectl profile* saved with another, or with this
machine's. With *--json* the result is a list of _subject_, _key_, _old_ and _new_.

	$ hwprobectl diff before.json
	\- machine n_logical: 64
	\+ machine n_logical: 32
	\- pci-0000:41:00.0 accelerator: NVIDIA H100

These are no differences: free memory, heat, sleep, the power supply, health,
tags and the wording of reasons; _dtypes_, which follow from the model; a PCI device's name, and the summary of the
main device, since the accelerators' own facts are compared; sizes within 0.2% of each other, as RAM is
from one kernel to the next; and an optional fact that only one side knows,
other than _driver_, _apis_, _nodes_, _peers_, _exclusive_, _reason_code_ and _cause_.

# LIKE MACHINES

With three or more files it says which differ from most; on a tie, from the
earliest. With *--json* that is a list of _subject_, _key_, _usual_ and _odd_, an
object of each odd file's name and value. Null stands for something absent. A file that
cannot be read is named, and the others are still compared.

*--like* _GOLDEN.json_
	Take that profile as the usual one. With one other, or this machine's, the
	output is that for two profiles.

Both leave out what only identifies a machine: UUIDs, serials, slots, addresses,
indexes and nodes. Devices at other addresses are paired by model and order, and
go by the usual ids. Peers, their links and instances are counted. Ports and NUMA nodes have keys such as
_ports.1.state_. Sizes may differ by 0.5%, and a NUMA node's by 2%.

# EXIT STATUS

As *diff*(1): 0 if nothing differs, 1 if something does, 2 on trouble.

# SEE ALSO

*hwprobectl*(1), *hwprobectl-health*(1)
