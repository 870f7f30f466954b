org.hwprobe.Probe1(5)

# NAME

org.hwprobe.Probe1 - the D-Bus interface of hwprobed, and the keys of a profile

# DESCRIPTION

On the system bus, the name and interface *org.hwprobe.Probe1* at
_/org/hwprobe/Probe1_. Every user may call it, but *Acknowledge*, *AcknowledgeAs* and
*Inhibit* are for root alone.

Members, keys and their types stay as they are. New ones are added, and so are
new values of tokens: pass over those that you do not know. Every integer in a
dictionary is of type _x_. Strings are one line of valid UTF-8, without control
characters.

# PROPERTIES

Each settled change sends one *PropertiesChanged*, with the values of just the
properties that changed.

[[ *Profile*
:[ a{sv}
:[ the profile, without its volatile keys
|  *Accelerators*
:  aa{sv}
:  its accelerators
|  *HardwareClass*
:  s
:  its class
|  *ThermalState*
:  s
:  the state of the worst sensor
|  *Health*
:  s
:  ok, degraded or failed; unknown if a saved profile does not say
|  *Tags*
:  as
:  the tags that hold
|  *KnownTags*
:  as
:  all that could, to tell false from misspelt
|  *Generation*
:  t
:  1 at the start, and one more with each change
|  *InstanceId*
:  s
:  new at each start, when Generation and seq begin again

# METHODS AND SIGNALS

*Describe*() -> s
	The profile as JSON, with fresh free memory and the last sample of the other
	volatile keys.

*Check*(s) -> b
	A condition, for the machine; see *hwprobe-conditions*(7). A malformed one fails
	with _org.hwprobe.Probe1.Error.InvalidCondition_.

*Find*(s) -> ao
	The device objects that match a selector, usable or not. It fails as *Check*
	does.

*Acknowledge*(s id) -> u, *AcknowledgeAs*(s id, s user) -> u
	Clears findings as *hwprobectl-health*(1) describes, and says how many.
	_user_ goes into the history. An unknown id fails with
	_org.hwprobe.Probe1.Error.NoSuchDevice_.

*Inhibit*() -> h
	Until the descriptor is closed no read of a device begins, and a scan
	changes nothing. One that is under way may still be ending.

*ListHistory*() -> aa{sv}
	The findings that *hwprobectl history* lists.

*Rescan*()
	Returns once a scan and a read of the sensors, both begun after the call,
	are published. Calls coalesce. After a burst of ten, callers get one scan a
	second, and a vendor's library is asked at most once in each _FastInterval_.
	Fails with _org.hwprobe.Probe1.Error.ScanFailed_ if the scan or the read did.

*ListSensors*() -> aa{sv}
	The last sample. Fails with _ScanFailed_ while the sensors cannot be read.

*Read*() -> aa{sv}
	A reading for each accelerator, with the keys in *hwprobectl-readings*(1) but
	for the processes. Callers share a sample for up to a second, and none is
	taken unless somebody asks. Fails with _ScanFailed_ if none can be taken.

*ListEvents*(t after) -> aa{sv}
	The later events among the last 1024. If the first is not number
	_after_ + 1, some were missed.

signal *Event*(a{sv})
	Follows the *PropertiesChanged* of its change.

# AN OBJECT FOR EACH DEVICE

_/org/hwprobe/Probe1_ is an *org.freedesktop.DBus.ObjectManager*. Each accelerator
is an object below it with the interface *org.hwprobe.Device1*. *InterfacesAdded*,
*InterfacesRemoved* and each object's own *PropertiesChanged* come before the
machine's *PropertiesChanged*.

[[ *Id*, *Kind*, *Vendor*, *Name*, *Health*
:[ s
:[ the keys of those names
|  *Reason*
:  s
:  its reason_code, or ""
|  *Usable*
:  b
:  the key of that name
|  *Default*
:  b
:  it drives the display: the card that firmware booted on, or a SoC's GPU
|  *Environment*
:  as
:  _NAME=value_ strings that make a program render or compute on it
|  *Facts*
:  a{sv}
:  its record, without volatile keys

# PROFILE KEYS

Unless noted these are always present, and are 0, "" or [] when unknown. They are a superset
of vLLM-Omni's hardware profile. *Volatile* keys are only in the JSON, so that a
cached property is never stale.

*schema_version*
	1.

*source*
	_probe_, or _override:PATH_.

*hardware_class*, *accelerator*
	See CLASSES.

*arch*
	x86_64, aarch64, arm, i686, riscv64, ppc64, s390x, loongarch64 or unknown.

*host_os*
	linux, wsl2 or wsl1.

*board*, *chassis*
	The product's name, and the device tree's chassis type.

*bios_version*, *kernel_version*, *n_dimms*
	Where known. The last is how many memory modules EDAC lists; some controllers
	list ranks.

*cpu_model*
	The model line; on Arm the Hardware line, else the cores' and board's names.

*cpu_flags*, *cpu_flags_common*
	Those of any online CPU, and those of every one, which are safe to execute.
	x86: sse4_2 avx avx2 fma f16c avx_vnni avx512 avx512_vnni avx512_bf16
	avx512_fp16 amx_tile amx_int8 amx_bf16 amx_fp16. Arm: neon fp16_arith dotprod
	i8mm bf16 sve sve2 sme sme2. Others: rvv altivec vx vxe nnpa lsx lasx.

*n_logical*, *n_physical*, *n_packages*
	Online CPUs, and the cores and packages that have one.

*clusters*, *big_cpus*
	One for each core type, fastest first, with exactly *max_khz* and *cpus*; and
	the CPUs of the first.

*numa_nodes*, *numa_cpu_nodes*
	How many nodes are online, at least 1; and the ids of those with CPUs.

*numa*
	For each node: *node*, *cpus* and, where known, *mem_bytes*. A loaded profile
	may lack it.

*caches*
	Those of the first CPU of each cluster: *cluster* (its place in clusters),
	*level*, *type* (data, instruction or unified), *size_bytes*, and *shared_by*
	(how many CPUs). Left out where the kernel gives no sizes.

*npu_hint*
	What to do, if the processor has an NPU that is not on the bus. Never in a guest.

*power_supply*
	_battery_ while nothing feeds the machine and a battery of its own is being
	drained, else _ac_. A loaded profile may lack it.

*ram_total_bytes*, *ram_available_bytes*
	From meminfo. The second is volatile.

*thermal_zones*, *thermal_state*
	How many zones there are; and, volatile, unknown, nominal, warm, hot or
	critical.

*gpu_name*, *gpu_mem_bytes*, *gpu_sm_count*, *gpu_capability*
	Of the main device. The capability is [major, minor]; gfx1151 is [11, 5], as
	in torch.

*supports_bf16*, *supports_fp16*
	Native on the main device, or without one on some CPU. A card whose formats
	are unknown is not taken to have bf16.

*accelerators*
	Every one found, usable or not, sorted by id.

*nics*
	The RDMA and Slingshot cards, if there are any. See NIC KEYS.

*tags*, *tag_definitions*
	The class, arch, host_os and common CPU flags; gpu, npu, ai_card, each API
	and each vendor that a usable device has; dtype_bf16, dtype_fp16 and
	dtype_fp8 where safe on the main device; on_ac or on_battery; healthy while
	health is ok; rdma while a port for jobs is active; and the administrator's own, whose definitions are
	listed as _NAME=CONDITION_.

*held_tags*
	Only while an own tag is waiting out its delay (see *hwprobe.conf*(5)): _NAME_
	if it is kept although its condition fails, _!NAME_ if it is kept back.

*config_errors*
	Only if lines of the config were skipped: each as _FILE:LINE: why_.

*health*, *findings*, *unchecked*
	The worst of the machine and its devices: ok, degraded or failed. The
	findings that are about no device that is there. And what could not be
	checked; see *hwprobectl-health*(1). A loaded profile may lack them.

# ACCELERATOR KEYS

The first six are always present. The others are left out when unknown.

*id*
	Stable across reboots, such as _pci-0000:c5:00.1_.

*kind*
	gpu_discrete, gpu_integrated, gpu_virtual (WSL's), npu (on the processor) or
	ai_card (any other).

*vendor*, *name*
	A lower-case token, or _unknown_; and the name for people. The tokens are
	amd, apple, arm, aws, axera, broadcom, cambricon, google, hailo, huawei,
	intel, kunlun, metax, moore_threads, nec, nvidia, qualcomm, rockchip,
	tenstorrent, vivante.

*usable*
	Driver and nodes are ready for at least one API.

*source*
	How it was found: pci, platform, usb, tegra, drm, accel, nvml, wsl-interop or
	override.

*bus_id*, *pci_id*, *pci_path*, *numa_node*, *local_cpus*, *pcie_gen*, *pcie_width*, *removable*
	Where it sits. The path is its folder in sysfs, from the host bridge down. The
	link values are the most that the narrowest hop to the CPU allows.

*pcie_lanes*, *power_cap_mw*, *firmware*
	pcie_width, or the lanes of a link_narrow finding, also an accepted one; the last
	power limit that was read, except in a laptop; and the VBIOS's version.

*uuid*, *index*
	What CUDA or ROCm takes in its variables; and the number that nvidia-smi,
	ROCm or Level Zero (in the order of the bus) gives it. AMD cards that share a
	UUID have none.

*peers*, *peer_links*
	The ids of the devices that it has NVLink or xGMI to; and under each id, where
	known, the number of direct links (_a{sx}_). 0 means through another GPU. Links
	to an NVSwitch count for every peer.

*nearest_nics*
	The names of the nearest NICs for jobs that have an active port or are
	Slingshot, by the distances of *hwprobectl topology*.

*boot_display*
	Firmware booted on it.

*driver*, *driver_version*, *runtime_version*, *nodes*, *apis*
	The APIs that are ready, the main one first: cuda, rocm, drm, accel, dxg or
	a vendor's own: axcl, cann, cnrt, directml, edgetpu, fastrpc, hailort,
	kbase, kgsl, maca, musa, neuron, rknn, scif, tenstorrent, tpu, veos, xpu.

*mem_bytes*, *mem_kind*, *vram_bytes*, *gtt_bytes*
	What a model can use, which is _dedicated_ or _shared_ with RAM; and AMD's
	two pools, which are never added up.

*partition_mem_bytes*
	On a partitioned card, the most that one process can have.

*instances*
	Its MIG instances or partitions, each with *id* (the card's, a slash and its
	*index* in the card), *mem_bytes*, and where known *uuid*, *compute_units* and
	*nodes*. Those of one *gpu_instance* share their memory. The caller's profile has
	only those that it can open, and _hidden_by_ on any that a variable hides.

*compute_units*, *target*, *dtypes*
	SMs or CUs; such as sm_90 or gfx1151; and the native ones among fp32, tf32,
	fp16, bf16, fp8, fp4 and int8.

*mig_enabled*, *mig_instances*, *data_center*
	NVIDIA's partitioning; and whether an AI card makes an ai_server.

*asleep*
	Runtime-suspended. Volatile.

*exclusive*
	It takes one process at a time. With one on it, none of its memory is free.

*silent*
	Its driver or library has not answered in time. It is picked last, and has
	failed if that lasts a minute.

*route*
	How to reach a device that only Windows sees: directml, ryzenai-ep-windows
	or windows.

*reason_code*, *reason*
	Why it cannot be used, or lacks its main API; and the cause and cure in
	words. The codes are *no_driver*, *probe_failed*, *firmware_missing*,
	*iommu_off*, *passthrough*, *node_missing*, *not_responding*,
	*version_mismatch*, *unavailable* and *host_only*, and for a caller also *permission_denied*,
	*blocked_by_cgroup* and *hidden_by_variable*. version_mismatch harms only new
	processes, so it leaves usable, class and all tags but healthy alone.

*cause*
	What lies behind the reason or the hint, where there is evidence for it. See CAUSES.

*hint*
	Something that may go wrong, and that files cannot prove.

*health*, *findings*
	ok, degraded or failed; and why.

# NIC KEYS

Virtual functions and sub-functions are left out on their host.

*id*, *name*, *kind*
	By PCI address, or _rdma-NAME_ for a software device; the RDMA device's name,
	or Slingshot's interface; and infiniband, roce, iwarp, efa or slingshot.

*for_jobs*
	False for the ConnectX-7 that manages a board's NVSwitches.

*ports*
	The first four, each with *number* and, where known, *state* (the kernel's
	word, such as down, init or active) and while active *rate_mbps*. Slingshot
	has none, and so does not set the tag rdma.

*firmware*, *board_id*
	Versions compare only within one board.

It also has *bus_id*, *pci_id*, *pci_path*, *driver*, *numa_node*, *local_cpus*,
*pcie_gen*, *pcie_width*, *silent*, *health* and *findings*, as an accelerator
does; its *pcie_lanes* are those in use.

# FINDING KEYS

*code*, *severity*, *subject*
	As listed in _health.md_; info, degraded or failed; and a device's id,
	or _machine_.

*message*, *action*, *hint*
	What happened; none, restart_job, reset, reboot or service; and how to do
	that.

*since_usec*, *count*
	When it opened, in microseconds since 1970, and how often it has happened. A
	replay without the daemon counts from the boot, and gives 0 if it cannot.

*uuid*, *serial*, *slot*
	Of the card, where known, also once it is missing. The slot is its name in
	_/sys/bus/pci/slots_.

*cleared_usec*, *cleared_by*
	Only in the history: when the daemon saw that it had ended, and by what.

# CAUSES

A device with no driver is given the first of these that there is evidence for.
The reason names the file or option at fault, and the command that mends it.

*iommu_disabled*
	A boot option turns off an IOMMU that the driver needs.

*bar_unassigned*
	One of its BARs has no address.

*nomodeset*
	That boot option, or the module's _modeset=0_, and a driver that heeds it.

*excluded*
	A module option tells the driver to leave it alone, such as _force_probe=!ID_.

*blacklisted*
	By a line in a modprobe.d, or a list on the kernel command line.

*module_not_built*
	The running kernel lacks the module, and another kernel or DKMS has it.

*driver_too_new*, *driver_too_old*, *wrong_flavour*
	NVIDIA's installed branch does not know this GPU; or its module is the open
	one before Turing, or the proprietary one from Blackwell on.

*secure_boot*
	The kernel takes only signed modules, and this one is out of tree and is not
	known to have an enrolled key's signature.

*firmware_absent*
	There is a firmware tree, and it lacks this family's.

*wrong_driver*
	The module for another generation is loaded, or one without the main API is
	bound.

*module_not_loaded*, *module_not_installed*
	None of the above, and the running kernel has the module, or has not.

An NVIDIA GPU that its driver could not start, or that nouveau has taken over,
goes through the same checks. A bound device can also have these:

*driver_in_container*
	The nodes are in _/run/nvidia/driver_.

*excluded*, *recovery_mode*
	The driver was told to leave it alone; or its firmware did not start.

*adapter_failed*, *off_the_bus*, *reset_required*, *driver_hangs*, *driver_gave_up*, *wedged*
	Why it does not respond: the driver could not start it; its registers or NVML
	say that it has gone; NVML asks for a reset; a call does not return; or the
	driver says so, in a file or in a _WEDGED=_ uevent.

*fabric_not_ready*, *compute_prohibited*, *no_mig_instance*
	Why it is _unavailable_: driver and nodes are there, and no process could start.

*fabric_manager_stopped*, *target_unsupported*, *small_bar*
	These come with a *hint* and leave it usable, since the files do not prove
	that a job will fail: NVSwitches without Fabric Manager, a target that the
	installed ROCm has no code for, and an Intel card without Resizable BAR.

# CLASSES

The first match is the main device; among equals, the one with most memory.

[[ *When*
:[ *accelerator*
:[ *hardware_class*
|  Tegra
:  cuda_unified
:  jetson
|  CUDA ready, own memory
:  cuda_discrete
:  cuda_discrete
|  CUDA ready, shared memory
:  cuda_shared
:  cuda_shared
|  ROCm ready, own memory
:  rocm_discrete
:  rocm_discrete
|  usable data-centre card
:  ai_card:VENDOR
:  ai_server
|  usable Intel card
:  intel_discrete
:  intel_discrete
|  ROCm ready, APU of 32 or more CUs
:  rocm_shared
:  rocm_shared
|  aarch64 handset, usable NPU
:  npu:VENDOR
:  npu_phone
|  otherwise
:  none
:  x86_cpu, arm64_cpu, other_cpu

# SENSOR KEYS

*id*, *label*, *state*
	Always present. The states are those of thermal_state.

*temp_mc*, *hot_mc*, *critical_mc*
	Millidegrees Celsius: the reading, and where those two states begin.

*assumed_hot_mc*
	In place of hot_mc, where the hardware names no limit.

*throttling*, *asleep*, *power_mw*, *accelerator*
	It throttles for heat; its device sleeps; what the device draws; that
	device's id.

# EVENT KEYS

*seq*, *instance*
	Its number, from 1, and the InstanceId that it counts in.

*realtime_usec*, *monotonic_usec*, *message*
	When, and what, in words.

*type*, *subject*, *old*, *new*
	As below. A verdict is _usable_ or a reason code, and "" for a device that
	is not there.

*severity*, *action*
	Only in a fault: those of its finding.

[[ *type*
:[ *subject*
:[ *old and new*
|  accelerator_added, accelerator_removed, accelerator_changed
:  its id
:  verdicts
|  class_changed
:  machine
:  classes
|  thermal_changed
:  the sensor's id
:  the machine's states
|  health_changed
:  a device's id, or machine
:  healths
|  fault, fault_cleared
:  the finding's subject
:  its code, as new or as old
|  cpu_changed
:  cpu
:  online CPUs
|  memory_changed
:  memory
:  bytes of RAM

# SEE ALSO

*hwprobectl*(1), *libhwprobe*(3), *hwprobed*(8)
