hwprobectl-snapshot(1)

# NAME

hwprobectl-snapshot - capture a machine for replay

# SYNOPSIS

*hwprobectl* [*--root* _TREE_] [*--config* _FILE_] *snapshot* _DIR_|_FILE_*.tar.gz*

# DESCRIPTION

Probes the machine and copies what the probes read into a small tree of plain
files and relative links. *hwprobectl --root* _DIR_ then gives the same profile,
diagnosis, sensors, readings and advice on any computer, without running a
vendor's program or library. It holds no processes, no values that take two samples,
and nothing that the daemon remembers of earlier boots.

It needs no privileges, and does not ask *hwprobed*.

The target must not exist, or must be an empty folder. It appears whole or not
at all. A name that ends in *.tar.gz* or *.tgz* is packed with *tar*(1).

With *--root*, the source is another tree, which is thereby trimmed and scrubbed.

A sleeping device is not woken. The snapshot has what the daemon or an earlier
command learnt of it, if anything. Under WSL, Linux cannot tell that a GPU sleeps,
and NVML is asked.

Devices and sensors that *hwprobe.conf*(5) ignores are left untouched, so little
of them is captured. Replay with the same *--config*, or capture them with
*--config /dev/null*.

# CONTENTS

_proc_, _sys_, _dev_ and others
	The files that were read. Device nodes, and files that were only looked
	for, are empty files. Empty folders hold _.keep_, so that git keeps them.
	Also the topology, capacity, frequencies and core type of every CPU, and the
	ids, class and driver of every PCI device.

_lib/modules_, _etc/modprobe.d_ and their kin
	Only if a device has no working driver: the kernels' lists of modules
	(_modules.dep_, _modules.builtin_), the lines that block a module, the state
	of Secure Boot, and of a module's own file at most the last few bytes, which
	show whether it is signed. Firmware files are empty.

_dev/kmsg_
	The lines of the kernel's log that bear on health, and no others. It is
	absent if the caller may not read the log, which often takes root.

_etc/ld.so.conf_, _opt/rocm_, Vulkan's manifests and others
	What shows *advise* which runtimes are installed. Libraries are empty files.

_sys/fs/cgroup_
	The CPU and memory limits of the process that took the snapshot, without
	the names of its cgroups.

_run/hwprobe/answers.json_
	What NVML, xpu-smi, the Intel memory query, udev's hwdb and Windows said.

_profile.json_
	The profile at the time, without the administrator's tags. A replay does
	not read it.

# PRIVACY

Left out or zeroed:

- Serial numbers, slots, UUIDs (in device paths too), MAC and RDMA addresses, KFD's
  unique and hive ids, and Windows' instance ids. Each accelerator's *uuid* becomes a
  numbered alias, so that it still tells the devices apart.
- Who built the kernel and the driver and on which host, and the owner of the
  files in an archive. The host name and machine id are not captured.
- All of the kernel command line but *iommu=*, *amd_iommu=*, *intel_iommu=*,
  *nomodeset*, and the options that have *blacklist=* or *.modeset=* in them.
- All lines of _modprobe.d_ but *blacklist* and *alias*, and those that have
  *modeset=*, _/false_ or _/true_ in them.
- Process ids and names in the kernel's lines.
- Runtimes' files that lie in a home folder or name one.

Kept: the models of board, CPU and devices, USB vendor ids, the kernels' releases,
driver and runtime versions, and the names of the modules, DKMS packages and
_modprobe.d_ files that were looked at. All but a few short files are text; read
them before you post them.

# EXAMPLE

```
hwprobectl snapshot laptop.tar.gz
mkdir laptop && tar -xf laptop.tar.gz -C laptop
hwprobectl --root laptop accelerators
```

# SEE ALSO

*hwprobectl*(1), *hwprobe.conf*(5)
