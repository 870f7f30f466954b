hwprobectl(1)

# NAME

hwprobectl - say what hardware this machine has, and whether it can be used

# SYNOPSIS

*hwprobectl* [_OPTION_...] [_VERB_ [_ARGUMENT_...]]

# DESCRIPTION

*hwprobectl* asks *hwprobed*(8), and probes the machine by itself when there is
none, or when it does not answer in 2.5 s, which it then says. Results go to
stdout and messages to stderr.

The profile describes the machine, whoever asks. On top of that, *status*,
*accelerators*, *check*, *wait*, *advise*, *run* and *env* test whether *this
process* may use each device, without opening it, and say what is in the way: a
group, a cgroup, a container or mismatched libraries. *CUDA_VISIBLE_DEVICES*,
*HIP_VISIBLE_DEVICES* and *ROCR_VISIBLE_DEVICES* take the API _cuda_ or _rocm_ from
the devices that they hide.

# VERBS

Conditions and selectors are in *hwprobe-conditions*(7). A condition may be one
argument or several.

## Is it there?

*status*
	The machine on one screen. This is the default. Sizes are decimal and
	rounded down, so a condition on a printed size holds. With *--json*, the
	profile as this process can use it. The heat is a processor's or an
	accelerator's, unless another sensor is in a worse state. Lines of the
	configuration that were skipped are listed last.

*class*
	The hardware class.

*get* _KEY_
	One value, bare; a list as words; clusters and accelerators as JSON. The
	keys are in *org.hwprobe.Probe1*(5); the short names that conditions
	take, such as _gpus_ and _ram_, will do too.

*describe*
	One line of _NAME_=_VALUE_, with the names that conditions use.

*profile*
	The whole profile, always as JSON. Saved, it can be given to *--profile*.

*topology*
	How far apart the accelerators and NICs are, in nvidia-smi's words: PIX (one
	PCIe switch), PXB (several), PHB (a host bridge), NODE (one NUMA node) or SYS.
	The text has NV or XGMI and a count for direct links. *--json* gives PCIe
	alone: a list of _name_, _bus_id_, _numa_node_, _cpus_ and _links_. A virtual
	machine may hide its switches.

*monitor* [*--since* _SEQ_]
	Events as they come, or from after number _SEQ_; JSON Lines with *--json*.
	It waits for a daemon that is away. Restarts and missed events are told on
	stderr, and show in _instance_ and _seq_.

## Does it work?

*accelerators* [_SELECTOR_]
	A table, with health. A device that cannot be used reads _not here_, with the cause and
	the cure below it. With a selector, those that match; if none does, it says
	which came nearest, and still exits 0.

*check* _CONDITION_
	Exits 0 if it holds, and 1, saying which term failed, if not. Any error is
	255, and so is a condition that holds for the machine but not for this
	process, so that *ExecCondition=* fails loudly.

*wait* _CONDITION_ [*--timeout* _SEC_]
	Exits 0 once it holds for this process, 1 on timeout and 255 on an error.
	It sleeps on the daemon's signals and on the nodes' permissions. With no
	daemon, or 10 s after one has stopped, it probes every second. The
	timeout also covers a bus or a sensor that hangs, though the first look gets
	at least 1 s. With 0 it looks once, as *check* does.

*doctor* [_CHECK_...]
	Check the set-up and the runtimes; see *hwprobectl-doctor*(1).

## Can I trust it?

*health*++
*acknowledge* _ID_|all++
*history* [_ID_]++
*inhibit* *--* _COMMAND_...
	List faults, clear them, list past ones, and pause hwprobe for a repair; see
	*hwprobectl-health*(1).

*sensors*
	A table, with a bar for each sensor's distance to its limit. ~ marks a limit
	that is assumed.

*diff* _PROFILE.json_...
	Compare profiles; see *hwprobectl-diff*(1).

## Is it free?

*readings* [_SELECTOR_]++
*ps* [_SELECTOR_]++
*top* [_SELECTOR_]
	Load, jobs, and a live screen of both; see *hwprobectl-readings*(1),
	*hwprobectl-ps*(1) and *hwprobectl-top*(1).

*record* *--* _COMMAND_...
	What a command used; see *hwprobectl-record*(1).

## Does it fit my job?

*advise* [_KEY_]
	The device, build and settings for a job; see *hwprobectl-advise*(1).

*run* [_SELECTOR_] *--* _COMMAND_...++
*env* [_SELECTOR_]
	Start a command on free devices, or print their variables; see *hwprobectl-run*(1).

*tuner* check|explain|env
	Rule files for NCCL and RCCL; see *hwprobectl-tuner*(1).

## Pass it on

*export* _FORMAT_
	Files for other tools; see *hwprobectl-export*(1).

*report*
	Text for a bug report; see *hwprobectl-report*(1).

*snapshot* _DIR_|_FILE.tar.gz_
	Capture this machine for replay; see *hwprobectl-snapshot*(1).

# OPTIONS

Options may come before or after the verb, and cannot be abbreviated.

*--json*[=pretty|short|off], *-j*
	JSON instead of text.

*--machine*
	Answer for the machine, not for this process. *--root* and *--profile* imply
	it.

*--local*
	Probe now instead of asking the daemon.

*--root* _DIR_
	Probe the snapshot in _DIR_. Nothing is taken from this machine, and no
	program is run.

*--profile* _FILE_
	Use a saved profile, ours or vLLM-Omni's. Missing keys take defaults and
	unknown ones are passed over; class, tags and big_cpus are derived anew.

*--config* _FILE_
	Use this *hwprobe.conf*(5). Where the daemon answers, only its tags and *Expect* apply.
	*--local* and *--root* pass over its *Profile*. A mistake in it is an error,
	whereas one in the system's is skipped with a warning.

*--python* _PATH_
	The Python that *report* and *doctor* look at, instead of *python3*. Under
	WSL2 it also shows whether a GPU is usable through torch_directml.

*-h*, *--help*, *--version*
	Print that, and exit.

# LIMITS

Past these there is a refusal that names the limit: 8192 CPUs, 1024
accelerators and NICs, 4096 sensors, 64 MiB of cpuinfo, 1 MiB for any other probed file,
1 MiB and 32 levels for a profile or configuration file, and 4 KiB for a
condition or selector. Any other missing or malformed file only makes its fact unknown.

Without the daemon, a sensor or device whose driver hangs is left out after a
few seconds, with a warning. Built with *-Dbus=disabled*, *hwprobectl* never
asks the daemon, and *monitor* refuses to run.

# ENVIRONMENT

*HWPROBE_PROFILE*
	As *--profile*.

*DBUS_SYSTEM_BUS_ADDRESS*
	Another bus.

*HWPROBE_LIBEXEC_DIR*
	The folder of _hwprobe-worker_ and _hwprobe-cuda_.

*NO_COLOR*
	If not empty, no colour, even on a terminal.

*XDG_RUNTIME_DIR*
	Where vendor tools' answers are kept between commands, so that a sleeping
	card is woken, and Windows asked, only once.

# EXIT STATUS

0, 1 on failure and 2 on misuse, except as said for a verb.

# EXAMPLES

```
hwprobectl accelerators --json | jq -r '.[].reason // empty'
hwprobectl profile >saved.json; hwprobectl --profile saved.json class
```

# SEE ALSO

*hwprobe-conditions*(7), *libhwprobe*(3), *hwprobe.conf*(5),
*org.hwprobe.Probe1*(5), *hwprobed*(8), *hwprobe-gate*(8)
