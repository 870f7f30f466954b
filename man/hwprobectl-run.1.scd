hwprobectl-run(1)

# NAME

hwprobectl run, hwprobectl env - start a command on devices that nobody else has

# SYNOPSIS

*hwprobectl run* [_OPTION_...] [_SELECTOR_] *--* _COMMAND_...++
*hwprobectl env* [*--count* _N_] [_SELECTOR_]

# DESCRIPTION

*run* picks accelerators, claims them, sets the vendors' variables and becomes
the command, which keeps its process id, descriptors and signals. It needs no
daemon and no root. *env* prints the same variables as _NAME_=_value_ lines, or
with *--json* as an object. It claims nothing, and names taken devices last.

A _SELECTOR_ is as in *hwprobe-conditions*(7). Without one an NPU or an integrated
GPU will do too, so name the API that the command needs. Each MIG instance and AMD
partition is a device of its own.

# OPTIONS

*--count* _N_
	This many devices, from 1 to 1024. The default is 1.

*--mem* _SIZE_
	Claim only this much of each, and tell the command in *HWPROBE_MEM_BYTES*. Such
	claims share a device while they, and what others use, fit. Memory that no
	visible process owns counts as a claim's if it came into use after that claim.

*--wait*, *--timeout* _SEC_
	Join the queue if too few match or are free, also for a card that is not there
	yet. The second gives up after that long, and does not limit the command.

*--bind*
	Keep the command to those of the caller's CPUs that are near its devices, and
	prefer their memory. It does nothing where that is unknown or leaves no CPU.
	With several NUMA nodes to a socket, few may be left for data loaders.

*--machine*
	Disregard this process's variables and its access to the nodes.

*--root* _DIR_
	Pick from that snapshot, which has claims of its own. This process's
	variables still count.

# WHICH DEVICES

Those that match, have not failed, can be opened through their main API, and are
not ruled out by a variable below.

A device is *taken* if it is claimed, or if compute jobs that *run* did not start
have a tenth of its memory or half of its time. Compositors and browsers do not
count, and what only draws on a desktop's card counts from a quarter of its memory.
Where processes cannot be seen, a card without a display goes by its totals. *run*
picks no taken device, except that *--mem*, or a term on *free* or *busy*, shares one
with such jobs. Only *--mem* shares with a claim, and only with another such.

*run*, *env* and *advise* have one order. Last come devices that do not answer,
before them taken ones, and before those NPUs and small integrated GPUs. Then health
comes before speed, and speed before spare memory. Speed is estimated from the
architecture and the number of compute units, or else from the size.

For several, those compete that have half the speed and room of the last of the best
_N_. Devices of one vendor are preferred, then the group with most direct NVLink or
xGMI links, then the nearest on PCIe, then one NUMA node. Among more than 16 that is
a search, and may miss the best.

# THE QUEUE

Waiters are served in order of arrival, and hold nothing meanwhile. A later job,
waiting or not, goes first only with devices that no earlier one could use. A
stopped waiter keeps its place and holds nobody up; one that is frozen, or stopped in
another container, is passed over after 20 s. *hwprobectl-ps*(1) shows the queue.

A *run* inside another sees only devices that are claimed already, and fails, even
with *--wait*.

# VARIABLES

*HWPROBE_DEVICES* lists the ids. Besides:

[[ NVIDIA
:[ *CUDA_VISIBLE_DEVICES*, *CUDA_DEVICE_ORDER*, and those of PRIME offload
|  AMD
:  *ROCR_VISIBLE_DEVICES*; *HIP_VISIBLE_DEVICES*, from 0; *HSA_OVERRIDE_GFX_VERSION* if all need it and the caller has none
|  Intel GPUs
:  *ZE_AFFINITY_MASK*, and two that fix its numbering
|  Mesa
:  *DRI_PRIME*, for the first device
|  Ascend
:  *ASCEND_RT_VISIBLE_DEVICES*
|  Gaudi
:  *HABANA_VISIBLE_MODULES*, if the driver has _module_id_ in sysfs

Nothing confines the command on other families. No variable names network cards:
NCCL picks the nearest itself, and ranks must not get different lists.

Indexes count what this process can open, which in a container is not the host's.
NVIDIA cards go by index, since vLLM up to 0.22 and DeepSpeed take no UUID; but by
UUID where MIG is on, or a card before them is failing or ignored. AMD's go by UUID
where they have their own.

CUDA, ROCm and Level Zero are shown no GPU if none of theirs was picked; Vulkan and
OpenGL still see all. *HIP_VISIBLE_DEVICES* is kept equal to *CUDA_VISIBLE_DEVICES*
for Ray, except for an AMD card beside NVIDIA's. An inherited *GPU_DEVICE_ORDINAL*,
or *ONEAPI_DEVICE_SELECTOR* with numbers, is replaced.

With unlike NVIDIA cards, an inherited index is a guess unless *CUDA_DEVICE_ORDER*
is _PCI_BUS_ID_. An inherited *ZE_AFFINITY_MASK* is read as numbering cards, not
tiles.

# CLAIMS

Claims are *advisory*: any program can still open the device or use more than it
claimed, and any user can hold claims for ever.

Claims and the queue are locks on _/dev_, or on the folder of *--root*, and leave no
file. They hold between all users and containers that share that folder.

A small process, _hwprobe-claim_, keeps the lock until the command's own process
ends, however it does. Children that outlive the command keep nothing, so it should
not put itself in the background. SIGKILL to _hwprobe-claim_ ends the claim early.

# EXIT STATUS

The command's; or as with *env*(1), 125 if too few devices match or are free, and
for any other error or misuse; 126 if the command cannot be run; 127 if it is not
found. The verb *env* exits 0 or 125.

# EXAMPLES

```
for seed in 1 2 3 4 5 6; do
    hwprobectl run --wait --mem 8G cuda,rocm -- ./trial $seed &
done; wait
env $(hwprobectl env 'rocm mem>=16G') ./serve
```

# SEE ALSO

*hwprobectl*(1), *hwprobe-conditions*(7), *hwprobectl-ps*(1)
