hwprobectl-run(1)

# NAME

hwprobectl run, hwprobectl env - start a command on devices that no other has

# SYNOPSIS

*hwprobectl run* [*--count* _N_] [*--wait*] [*--timeout* _SEC_] [_SELECTOR_] *--* _COMMAND_...++
*hwprobectl env* [*--count* _N_] [_SELECTOR_]

# DESCRIPTION

*run* picks accelerators, claims them, sets the vendors' variables and becomes
the command, which keeps its process id, descriptors and signals. Until the
command ends, no other *run* gets those devices. It needs no daemon and no root.

*env* prints the same variables as _NAME_=_value_ lines, or with *--json* as an
object. It claims nothing, and names claimed devices only if too few others
match.

A _SELECTOR_ is as in *hwprobe-conditions*(7). Without one any accelerator will
do, an NPU or an integrated GPU too, so name the API that the command needs.

# OPTIONS

*--count* _N_
	This many devices, from 1 to 1024. The default is 1.

*--wait*
	If too few match or are free, say so once and wait, also for a card that is
	not there yet. Nothing is held meanwhile, so two jobs cannot deadlock. There
	is no queue: small jobs can keep overtaking a large one.

*--timeout* _SEC_
	As *--wait*, but give up after this long. It does not limit the command.

*--machine*
	Disregard this process's variables and its access to the nodes.

*--root* _DIR_
	Pick from that snapshot, which has claims of its own. This process's
	variables still count.

# WHICH DEVICES

Those that match, have not failed, can be opened by this process through their
main API, and are not ruled out by a variable in the table below.

Each device is read first. One that is lost is never taken, and one that does not
answer in time only if there is no other. Before those come NPUs and small
integrated or virtual GPUs; *!gpu_integrated* rules such a GPU out. Otherwise most
free memory comes first. A device with no reading counts with its size, and a
degraded one with half of what is free. For
several, those compete that have at least half as much free as the last of the best _N_.
Of these, devices of one vendor are preferred, then those linked by NVLink or
xGMI, then those on one NUMA node.

# VARIABLES

*HWPROBE_DEVICES* lists the ids. Besides:

[[ NVIDIA
:[ *CUDA_VISIBLE_DEVICES*, *CUDA_DEVICE_ORDER*, and those of PRIME offload
|  AMD
:  *ROCR_VISIBLE_DEVICES*, and *HIP_VISIBLE_DEVICES* counting from 0
|  Intel GPUs
:  *ZE_AFFINITY_MASK*, and two that fix its numbering
|  Mesa
:  *DRI_PRIME*, for the first device
|  Ascend
:  *ASCEND_RT_VISIBLE_DEVICES*
|  Gaudi
:  *HABANA_VISIBLE_MODULES*, if the driver has _module_id_ in sysfs

Other families get *HWPROBE_DEVICES* alone, and nothing confines the command.

Devices go by UUID where they have one of their own, and else by their index among those that
this process can open, which in a container is not the host's. CUDA, ROCm and
Level Zero are shown no GPU if none of theirs was picked; Vulkan and OpenGL still
see all. On AMD, an inherited *CUDA_VISIBLE_DEVICES* or *GPU_DEVICE_ORDINAL* is
replaced too.

A partitioned AMD card is one device, and the command gets all the partitions
that the caller had. So is a card in MIG mode, of which CUDA uses one instance;
but if the caller's variable names an instance, that is what is passed on and
claimed.

With NVIDIA cards of different models, an inherited index is only a guess at a
card unless *CUDA_DEVICE_ORDER* is _PCI_BUS_ID_. An inherited *ZE_AFFINITY_MASK*
is read as numbering cards, not tiles.

All of this follows the runtimes' source and manuals, and was not checked on
hardware.

# CLAIMS

Claims are *advisory*. They bind only other *run* commands: any program can still
open the device, and any user can hold claims for ever. To avoid cards that
others use without a claim, select by *free* or *busy*.

A claim is a lock on _/dev_, or on the folder of *--root*, and leaves no file. It
holds between all users and containers that share that folder; a container with a
_/dev_ of its own has its own claims.

A small process, _hwprobe-claim_, keeps the lock until the command's own process
ends, however it does. The command may close its descriptors, and children that
outlive it keep nothing, so a command should not put itself in the background.
Killing that process with SIGKILL ends the claim early.

A *run* inside another sees only devices that are claimed already, and fails,
even with *--wait*.

# EXIT STATUS

The command's; or as with *env*(1), 125 if too few devices match or are free, and
for any other error or misuse; 126 if the command cannot be run; 127 if it is not
found. The verb *env* exits 0 or 125.

# EXAMPLES

```
hwprobectl run --wait --count 2 'cuda free>=20G' -- python train.py
for seed in 1 2 3 4 5 6; do
    hwprobectl run --wait cuda,rocm -- ./trial $seed &
done; wait
env $(hwprobectl env 'rocm mem>=16G') ./serve
```

# SEE ALSO

*hwprobectl*(1), *hwprobe-conditions*(7), *hwprobectl-readings*(1)
