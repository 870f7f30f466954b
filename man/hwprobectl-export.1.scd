hwprobectl-export(1)

# NAME

hwprobectl-export - describe the machine to Kubernetes, Prometheus, Podman, Slurm and others

# SYNOPSIS

*hwprobectl* [_OPTION_...] *export* _FORMAT_ [*--output* _FILE_] [*--follow* [*--interval* _SEC_]]

*systemctl enable --now hwprobe-export@*_FORMAT_

# DESCRIPTION

Writes the machine's profile in the format of another tool. An export describes
the machine, whatever the caller may open. Device names stay text in every
format; a newline in one becomes a space. Where *hwprobectl health* says
UNKNOWN, the health of the machine, and of a device that does not answer, is _unknown_.

# OPTIONS

*--output* _FILE_
	Replace _FILE_ atomically, with mode 0644, instead of printing. On failure the
	old file stays. The folder must exist. A link is followed; anything but a
	regular file is refused.

*--follow*
	Keep running, and write again whenever the export changes. Without the daemon
	it probes once a second. Any failure ends it.

*--interval* _SEC_
	How often *prometheus* (15s by default) and the file of *nfd* (2min) are also
	written with no change. The daemon samples at its own rate; see
	*hwprobe.conf*(5).

# FORMATS

## env

Assignments for *sh*(1) and for *EnvironmentFile=*. The daemon keeps them at
_/run/hwprobe/env_. Each name starts with *HWPROBE\_*:

*CLASS*
	The hardware class.

*GPUS*, *NPUS*
	How many are usable.

*ARCH*, *HOST_OS*, *BOARD*, *CPU_MODEL*, *CPU_FLAGS_COMMON*, *N_LOGICAL*, *N_PHYSICAL*, *BIG_CPUS*, *NUMA_NODES*, *RAM_TOTAL_BYTES*, *ACCELERATOR*, *GPU_NAME*, *GPU_MEM_BYTES*, *SUPPORTS_BF16*, *SUPPORTS_FP16*, *THERMAL_STATE*, *TAGS*
	The profile's keys of those names: 0 or empty when unknown. Lists are
	separated by spaces, CPUs are written 0-3,8, and booleans are true or false.
	A value is cut at 64 KiB.

## nfd

A feature file for Node Feature Discovery. These labels start with
*hwprobe.feature.node.kubernetes.io/*, and are left out when unknown:

*class*, *accelerator*, *board*, *cpu_model*, *gpu_name*
	Cut to 63 characters, with a dash for those that a label cannot hold.

*health*
	ok, degraded, failed or unknown. With the last, the built-in tag *healthy* is left out.

*nics*, *nic_kind*, *nic_gbps*, *nic_health*
	How many network cards for jobs have an active port, the kind of the first, and the
	rate of the slowest; and the worst health of any card.

*cores*, *gpus*, *npus*, *ram_gb*, *gpu_mem_gb*
	Whole numbers, for *Gt* and *Lt*. Sizes are in 10^9 bytes, rounded down.

Each tag is *tag.hwprobe.feature.node.kubernetes.io/*_TAG_*=true*, except one that
starts or ends with an underscore.

With *--follow* and *--output*, the labels expire 2.5 intervals after a periodic
write, for an NFD that knows _+expiry-time_. A file that is written once lasts.

## prometheus

Series for node_exporter's textfile collector. An unknown number has no series.
Each name starts with *hwprobe\_*:

*info*, *tag*
	1, with the labels class, arch, host_os, board and cpu_model; or tag.

*cpu_cores*, *memory_size_bytes*, *memory_available_bytes*
	Of the machine.

*thermal_state*
	A series for each state, of which one is 1.

*health*, *accelerator_health*, *nic_health*
	The same, for the states ok, degraded, failed and unknown.

*unchecked*, *config_errors*
	1 for each _check_ that *hwprobectl-health*(1) could not make; and the number of
	mistakes in the configuration.

*finding*
	1 for each open finding, with its _subject_, _code_, _severity_ and _action_.

*accelerator_info*
	1, with kind, vendor, name, driver, driver_version, target, mem_kind, uuid, index and bus_id. This
	and the next four have the device's id in the label accelerator.

*accelerator_usable*, *accelerator_asleep*, *accelerator_memory_bytes*
	1 or 0, and a size. The first also has the label kind.

*accelerator_reason*
	1, with reason_code and reason, while the device has one.

Readings
	The series in *hwprobectl-readings*(1), with the label accelerator. They and the
	sensors' series come from one sample.

Counters
	As of the last check of health, with the label accelerator and after *accelerator\_*:
	*last_xid* (in this boot), *remapped_rows*, *retired_pages*, *remap_pending*,
	*remap_failed* and *peer_links_up*; and with *\_total* at the end, *ecc_corrected*,
	*ecc_uncorrected*, *pcie_replays*, *pcie_corrected*, *pcie_nonfatal*, *pcie_fatal*,
	*peer_link_errors* and *peer_link_recoveries*.

*nic_info*, *nic_port_active*, *nic_port_rate_bytes_per_second*
	With the labels nic and name; and kind, driver, firmware and for_jobs, or port.

*sensor_temperature_celsius*, *sensor_hot_celsius*, *sensor_critical_celsius*, *sensor_power_watts*, *sensor_throttling*, *sensor_state*
	With the labels sensor, label and, on a device, accelerator. The last has a
	series for each state.

## ansible

A local fact, *ansible_local.hwprobe*: the profile without its volatile keys,
and the usable counts *gpus* and *npus*.

## vllm-omni

The profile, for *VLLM_OMNI_HW_PROFILE*. *cuda_shared*, *rocm_discrete* and
*rocm_shared* become *cuda_discrete*, as vLLM-Omni's own probe calls them, and
every CUDA device is a *gpu_discrete*, also on a GB10 or a Jetson. With any other
main device it runs on the CPU, so *supports_bf16* and *supports_fp16* are then the
CPU's. Free memory is as of the last write.

## cdi

Container Device Interface specs of version 0.3.0, for *podman run --device*
_KIND_*=*_NAME_. The kinds are *hwprobe.org/gpu*, *hwprobe.org/npu* and
*hwprobe.org/ai_card*. _NAME_ is *all* or a usable device's *id*, with an underscore
for any character that a name cannot hold. A partitioned card is offered whole, and
so is each partition. Devices under NVIDIA's driver or WSL
are left out, since they need the host's libraries too; see *nvidia-ctk*.

Each kind that has a device is a spec of its own. With *--output* _NAME_*.json* (or
*.yaml*) the GPUs are in that file and the others in _NAME_*-npu.json* and
_NAME_*-ai_card.json*. The file of a kind that has no device is removed. A folder
stands for _hwprobe.json_ in it.

## gres

Slurm's _gres.conf_, with a line for each device or instance, in the order in which
its runtime counts, since a job gets the place of its line. Comments give
*GresTypes=* and *Gres=* for _slurm.conf_, and name what is left out and why:
unusable devices, cards whose CUDA or ROCm is not ready, and small integrated GPUs.
One that the runtime counts before a listed GPU keeps its place by a line of type
*not_for_jobs*, which a job that names no type can still get. MIG, and GPUs of a
second vendor, need *ConstrainDevices=yes*. It refuses *--follow*, since
Slurm kills the jobs of a node whose count of devices changes.

*Name*, *Type*, *File*
	*gpu*, *npu* or *ai_card*; the device's name, as in nvidia_h200; and its own node, or a
	MIG instance's three as *MultipleFiles*.

*Cores*
	The device's whole socket, where there are several and each is one NUMA node.

*Links*
	1 for each peer, however many links there are, if any GPU has a peer.

*Flags*
	The one that sets this GPU's own variable.

# THE UNIT

*hwprobe-export@*_FORMAT_*.service* follows one format, and is active once the
file is there. It stops and starts with *hwprobed*(8). The file stays when it
stops. The defaults are:

- _/var/lib/prometheus/node-exporter/hwprobe.prom_, which Debian's package reads
- _/etc/kubernetes/node-feature-discovery/features.d/hwprobe_
- _/etc/ansible/facts.d/hwprobe.fact_
- _/run/cdi/hwprobe.json_
- _/run/hwprobe-export/vllm-omni.json_ and _/run/hwprobe-export/env_

For another folder, run *systemctl edit hwprobe-export@prometheus* and add:

```
[Service]
Environment=FOLDER=/var/lib/node_exporter/textfile_collector
ReadWritePaths=-/var/lib/node_exporter/textfile_collector
```

# SEE ALSO

*hwprobectl*(1), *hwprobectl-advise*(1), *hwprobed*(8)
