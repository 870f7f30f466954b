hwprobe.conf(5)

# NAME

hwprobe.conf - settings of hwprobed, and the administrator's own tags

# SYNOPSIS

_/etc/hwprobe/hwprobe.conf_++
_/etc/hwprobe/hwprobe.conf.d/\*.conf_

# DESCRIPTION

The main file is read first, then the drop-ins in order of name; none has to
exist. A later value replaces an earlier one. *hwprobectl* and the library read
the same files when they probe without the daemon.

Lines are _[Section]_ or _Key = value_. A comment begins with # or ; at the
start of a line or after a space. Letter case of sections and keys, indentation,
quotes around a value, a BOM, CRLF and UTF-16 make no difference. A value is one
line, however long.

Each mistake is named by its file, line and key. At start, *hwprobed* skips the
lines that are wrong and the tags that rest on them, logs them, and lists them in
*config_errors*. A reload takes all or nothing: *systemctl reload hwprobed* fails
and the old settings stay. *hwprobed --check-config* tries the files first.

A time is a number with _ms_, _s_ (the default), _min_ or _h_, from 10ms to 24h.

# [Probe]

*Profile* = _FILE_
	Serve this saved profile instead of the machine. A relative name is taken
	from the folder of the file that has it.

*IgnoreDevices* = _PATTERN_...
	Leave out the accelerators whose id, bus id, PCI id (10de:2684) or vendor
	matches, and NICs likewise or by name. No vendor tool is asked about them. A PCI address may be pasted as
	tools print it: _01:00.0_ (domain 0), _00000000:01:00.0_,
	_pci@0000:01:00.0_, _pci\_0000\_01\_00\_0_, Xorg's _PCI:1:0:0_ or a path in
	_/sys_. An entry that matches no device gets a warning.

*IgnoreSensors* = _PATTERN_...
	Do not read the sensors whose id or label matches; *hwprobectl sensors*
	shows both.

*VendorTools* = yes|no
	Whether NVML, xpu-smi, the Intel memory query and PowerShell are used.
	Without them, the facts that only they give are unknown. Default: yes.

*VendorTimeout* = _TIME_
	The deadline of each of those. Default: 10s.

Patterns are shell globs that ignore case, parted by commas or spaces. Unquoted
words are also tried together, so _Core \*_ means that label and not everything.
Each line adds to the list, and an empty value clears it.

# [Poll]

*Interval* = _TIME_
	Between reads of RDMA ports, and of sensors while all are nominal. Default: 10s.

*FastInterval* = _TIME_
	Between sensor reads while one is warm or worse. Default: 2s.

*CheckInterval* = _TIME_
	Between checks for faults of accelerators that nothing announces.
	Default: 30s.

# [Health]

*Expect* = _CONDITION_
	What this machine must have; while it does not, its health is failed. Each
	line adds a condition, and an empty value clears them. The rules of [Tags]
	apply, and the machine's own *healthy* is refused, since it follows from this.

# [Tags]

_NAME_ = _CONDITION_
	The tag holds while the condition does; see *hwprobe-conditions*(7). A name
	is 1 to 63 of a-z, 0-9 and \_. A condition may use built-in tags and own tags
	that were defined before it, and any key but *ram_available_bytes*, *asleep* and
	the readings, which change without notice. There may be 1024.

_NAME_*.ComesAfter* = _TIME_++
_NAME_*.GoesAfter* = _TIME_
	The tag, defined above this line, comes only once its condition has held
	for this long without a break, or goes only once it has failed for this
	long. Later tags and all clients see the delayed tag. Default: 0.

	Only the daemon keeps time. At boot, when the tag is first defined, and with
	no daemon, the tag follows its condition at once.

A tag with the name of a built-in one takes its place, with a warning, so that a
new built-in tag breaks no configuration.

# EXAMPLE

```
[Probe]
IgnoreSensors = iwlwifi*, Skin Temp

[Tags]
big_gpu = cuda gpu_mem>=20G
cool = thermal<hot
cool.ComesAfter = 2min

[Health]
Expect = count(cuda mem>=80G)=8
```

# SEE ALSO

*hwprobe-conditions*(7), *hwprobectl*(1), *hwprobed*(8)
