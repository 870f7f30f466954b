hwprobectl-report(1)

# NAME

hwprobectl-report - describe hardware and software for a bug report

# SYNOPSIS

*hwprobectl report* [*--markdown* | *--json*] [*--python* _PATH_] [*--timeout* _SEC_]

# DESCRIPTION

Prints the system and its compilers, the CPU, each accelerator and whether the
caller can use it, health, heat, the last 20 events, drivers, runtimes, the topology,
and the relevant Python packages and environment variables.

Outside programs run as in *hwprobectl-doctor*(1). One that is absent or broken costs
only its own line. torch is not imported: versions come from package metadata.

Kunlun cards are listed whenever *xpu-smi* is in PATH. *nvidia-smi topo -m* and
*rocm-smi --showtopo* are left out while a card of that vendor is asleep.

# OPTIONS

*--markdown*
	A heading and a code block for each section.

*--timeout* _SEC_
	The deadline for each outside program. The default is 20.

*--root* _DIR_
	Describe a snapshot. No program is run, and the sections on software are left
	out.

# WHAT IS HIDDEN

A variable's value is shown only if its whole name is on a list of harmless
ones. Other names that mention CUDA, ROCm, NCCL, XPU, Kunlun, BKCL, XCCL, XRE,
torch, vLLM and the like are listed as _NAME_*=<hidden>*.

In every format and every section, these are then replaced:

- the credentials, host and query of a URL;
- the value, if it has 8 bytes or more, of any variable whose name holds KEY,
  TOKEN, SECRET, PASS, AUTH or CREDENTIAL;
- the home folder, the name after _/home/_ or _/Users/_, and the caller's user
  name as a part of a path;
- the host name, unless it is a generic one such as _localhost_, _ubuntu_ or
  _gpu_;
- UUIDs, also shortened ones such as _GPU-8932f937_, labelled serial numbers,
  and a finding's slot.

Other folder names in *LD_LIBRARY_PATH* and in the paths of libraries, and the
names of variables and of packages, are shown as they are, so look them over.

# JSON

It is one object. A fact that is not known is left out, and *unavailable* may say
why under the same key.

*system*
	os, kernel, arch, host_os, board, hardware_class, libc, gcc, clang, cmake,
	hwprobe, source

*cpu*, *accelerators*, *health*, *heat*, *events*
	Keys of the profile, of its sensors and of events, under their usual names.

*runtimes*
	nvidia_driver, cuda_driver, cuda_toolkit, amdgpu_driver, rocm, hip,
	kunlun_driver, xpu_rt

*kunlun*
	For each card: description, name, bus_id, mem_bytes and its readings.

*libraries*
	For each file: name, path, and the version in its name.

*topology*
	As from *hwprobectl topology --json*. NVLink and its like are only in
	*vendor_topology*.

*vendor_topology*
	For each tool: command, lines, problem.

*python*
	version, implementation, platform, executable, torch, torch_debug,
	torch_cuda, torch_hip, torch_xpu; and the lists pip and conda, of name,
	version and conda's build.

*environment*
	For each variable: name, and either value or hidden.

# EXIT STATUS

0 if a report was printed, however much is missing from it. 1 if *--root* or
*--profile* cannot be read. 2 on misuse.

# SEE ALSO

*hwprobectl*(1), *hwprobectl-doctor*(1)
