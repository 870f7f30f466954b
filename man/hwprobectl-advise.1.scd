hwprobectl-advise(1)

# NAME

hwprobectl-advise - say what an inference server should start with

# SYNOPSIS

*hwprobectl* [_OPTION_...] *advise* [*--need* _SIZE_] [_KEY_]

# DESCRIPTION

Prints the device, build, variables, dtype, thread count, CPU list and memory budget for the
calling process, each with a reason. Run it where the server will run: in the
same unit or container, with the same variables.

With _KEY_ it prints that value alone. With *--json* it prints an object with the
keys below, and the reasons as *device_why*, *dtype_why*, *threads_why*,
*backend_why*, *memory_why* and so on. A key whose value is unknown is left out.

*--need* _SIZE_ (20G, 7.5GiB) says where a model of that size has room. It needs a
unit from K up, or is at least 1 MiB. The build follows from the hardware alone,
and the devices are chosen among those that it runs on.

# KEYS

*device*
	As PyTorch names it in this process: *cpu*, *cuda:*_N_ (also for ROCm),
	*xpu:*_N_, or the name that the vendor's plugin uses. It is the first with room, in
	the order of *hwprobectl-run*(1). It is *cpu* where only *backend* can use it.

*fit*, *device_ids*
	With *--need*, the first that holds, and the devices or instances to use:
	*whole* (one has room now), *busy* (one will once others finish), *split* (several
	together have), *offload* (with RAM), *cpu*, or *none*. Several that will have room
	only later are *busy* too. The reason says what to pass to llama.cpp or vLLM. A
	device of unknown size never fits.

*backend*
	The build of llama.cpp or its like: *cuda*, *rocm*, *sycl*, *vulkan*, *openvino*
	or *cpu*. An integrated GPU or an NPU is chosen only if its runtime is installed.
	Left out for a card that runs only its vendor's builds.

*torch_wheel*
	As uv and PyTorch's index name it: *cu126*, *rocm7.2*, *xpu*, *cpu*. Left out
	where *device* needs a build from elsewhere, as a Jetson Orin does. The reason names
	the cards that it leaves out.

*cuda_max*
	The newest CUDA that both the driver and the architecture have, such as 12.9.

*env*
	Variables to set, as _NAME_=_value_: one a line, or an array in JSON. *device*
	is right with them set. Beside another GPU, Vulkan is shown the chosen one alone,
	through Mesa's *MESA_VK_DEVICE_SELECT*, or *DRI_PRIME* among cards of one model.

*hint*
	What to install, if a runtime is missing.

*device_id*, *api*
	The device's *id* in *hwprobectl accelerators*, on which *backend* runs, and its main API.

*dtype*
	*bfloat16* where it is native (on a CPU, on every core). Otherwise *float16*
	on a device and *float32* on a CPU.

*cpus*
	Of the CPUs in the process's affinity and cpuset: those that are no efficiency
	cores, then those near the device, then one for each core. A step that would
	leave none is skipped. Efficiency cores are every type but the fastest on x86,
	and the slowest type elsewhere. A list such as 0-3,8; an array in JSON.

*threads*
	One for each core in *cpus*, but no more than the least CPU quota of the cgroup
	and its parents, rounded down, and at least 1. A quota does not shorten
	*cpus*, or every container on a host would be sent to the same few cores.

*ram_bytes*
	Available RAM, or the least room that the cgroup and its parents have left
	under *memory.max*, *memory.high* or *memory.limit_in_bytes*. The page cache
	and ZFS's count as free; locked and kernel memory do not. NUMA nodes outside
	*cpuset.mems*, and those that are a GPU's memory, are left out.

*memory_bytes*
	The most that a model and its caches can take, with no margin. On a CPU it is
	*ram_bytes*. On a device with its own memory it is all of that, whatever other
	processes hold. On one that shares RAM it is the lesser of the two. For a
	MIG instance or a partition it is that part's size, if the profile has it.

*memory_free_bytes*
	What processes and claims have left of it: *ram_bytes* on a CPU, and on a device
	unknown without a reading.

# WHOSE LIMITS APPLY

By default they are this process's: its access to device nodes, its affinity, its
cgroups (v2 and v1) and the variables below. With *--root* they are those that the
snapshot holds. With *--machine* or *--profile* there are none. A profile does not
say which CPUs share a core, so *cpus* then keeps all of a core's CPUs, and
*threads* comes from the counts.

# ENVIRONMENT

*CUDA_VISIBLE_DEVICES*
	Indexes, UUIDs or their beginnings, or a MIG instance. The first entry that
	names no device ends the list, and an empty value hides all. A sleeping card
	is not woken for its UUID: if several cards could be meant, the advice is for
	the smallest and has no *device_id*.

*CUDA_DEVICE_ORDER*
	Unless it is *PCI_BUS_ID*, CUDA puts the fastest card first by a rule of its
	own. With unlike cards the advice assumes the one with most multiprocessors,
	and *env* pins that order, unless the caller has set *CUDA_VISIBLE_DEVICES*.

*ROCR_VISIBLE_DEVICES*
	The same for AMD cards, counted in the order of the kernel's KFD nodes.

*HIP_VISIBLE_DEVICES*, *CUDA_VISIBLE_DEVICES*
	The first that is set chooses among the AMD cards that are left.

*LD_LIBRARY_PATH*, *ROCM_PATH*, *VK_DRIVER_FILES*, *VK_ADD_DRIVER_FILES*, *XDG_DATA_DIRS* and their kin
	Where runtimes are looked for, besides the usual places.

The others in *hwprobectl-run*(1) count too, but not *GPU_DEVICE_ORDINAL*, which HIP
ignores.

# EXIT STATUS

0 on success, 1 on failure, if the value of _KEY_ is unknown or if *fit* is *none*,
2 on misuse.

# SEE ALSO

*hwprobectl*(1), *hwprobectl-export*(1), *libhwprobe*(3)
