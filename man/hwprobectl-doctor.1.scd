hwprobectl-doctor(1)

# NAME

hwprobectl-doctor - check the machine's set-up and runtimes, and say what is wrong

# SYNOPSIS

*hwprobectl doctor* [*--json*] [*--python* _PATH_] [*--timeout* _SEC_] [_CHECK_...]

# DESCRIPTION

Runs every check, or the named ones, as the caller. Each finding is *pass*, *warn*,
*fail* or *skip*; a warning or a failure comes with its cause and its cure. What is
not installed, does not apply or cannot be seen is skipped.

Each outside program runs without a shell, with a deadline and a cap of 1 MiB on
its output. Whatever it started is ended with it, also after Ctrl-C. The output can
hold paths and host names; for a public paste use *hwprobectl-report*(1).

# CHECKS OF THE SET-UP

These come first, wake no device, and replay with *--root*. They are advice:
*warn* at worst, and no part of *health*. A GPU's _peers_ are the GPUs of its
vendor that no NVLink or xGMI joins to it, and the RDMA cards with an active port.
GeForce and laptop GPUs have none.

*sleep*
	Why a laptop's discrete GPU is awake: a process that has it open, a display,
	its audio or USB function, _power/control_, or the driver's *runpm* or
	*NVreg_DynamicPowerManagement*. A compositor is named only if nothing else
	explains it. Only root sees other users' processes, and a snapshot has none.

*iommu*
	An IOMMU that translates for a GPU with peers, or for AMD cards on xGMI,
	except on a Cray. This and *acs* are for x86 machines that are no guests.

*acs*
	Switch ports between peers that redirect their traffic, unless the host
	passes devices to guests. It takes root.

*gpudirect*
	An NVIDIA GPU that an InfiniBand or RoCE card reaches neither through
	*nvidia_peermem* nor through dma-buf.

*limits*
	The caller's. With an RDMA port: under 4 GiB of locked memory, no _uverbs_
	node, an unlimited stack, and an *NCCL_IB_HCA* that leaves no active port or
	takes _mlx5_10_ for _mlx5_1_ (with *--root* too). With a GPU: a _/dev/shm_
	under 1 GiB.

*settings*
	A power limit below a like card's; a small BAR on an Arc or a GPU with peers;
	NUMA balancing with Instinct or Grace; a governor that pins the lowest clock;
	a network port that is faster than its PCIe link. ECC and persistence mode of
	NVIDIA's server cards come from *nvidia-smi*, and so do not replay.

# CHECKS OF THE SOFTWARE

These may open devices, and so wake a sleeping GPU.

*daemon*
	Warns if *hwprobed* does not answer.

*config*
	Fails if the configuration does not load. Warns of a tag that shadows a
	built-in one, of an override, and of tags that the daemon has not reloaded.

*gates*
	Fails for each *hwprobe-gate@*_TAG_ in the system's unit files, drop-ins and
	links whose _TAG_ does not exist, and for gates that are not armed: they are
	masked, or *hwprobe-gates.service* is not running.

*access*
	Fails for each accelerator that the machine can use and the caller cannot.
	Warns of one that nobody can use, or only in part.

*cdi*
	Warns of a stale spec in _/var/run/cdi_ or _/etc/cdi_: one from *nvidia-ctk* that
	is for another driver, names a file that is gone or lacks a card, or one from
	*hwprobectl export cdi* whose devices have changed.

*cuda*
	Starts NVIDIA's driver in the helper *hwprobe-cuda*, and copies 1 MiB to each
	visible device and back.

*peers*
	Copies 32 MiB each way between each pair of CUDA devices, reads it back, and
	gives the bandwidth. Fails if it differs. A copy that hangs ends the check.

*torch*
	Multiplies two matrices with the device and dtype of *hwprobectl advise*, and
	compares the result exactly. Warns, and says why, if torch runs on the CPU
	while a usable accelerator idles.

*openshmem*, *mpi*
	Reads the version of *oshrun*, or of *mpirun* or *mpiexec*; an *oshrun* from
	Open MPI below 5.0 is a warning. Builds a program with *oshcc* or *mpicc* and
	runs it as two processes, which say hello, exchange values and make 100 round
	trips. The exit status, the size that each process saw and the values must
	all be right. It knows Open MPI 4's crash in *shmem_finalize*, whose cure it
	tries before giving it, and a launcher from another installation than the
	library.

	The job stays on this machine: Open MPI and UCX are set to shared memory,
	and a Slurm, PBS or LSF allocation is hidden from the launcher. So it says
	nothing about the fabric. Launchers listen on every interface, so the job gets
	a network namespace with only loopback. Where the kernel refuses that, as in
	many containers, it runs only if its check is named. It is built in *TMPDIR*.

# OPTIONS

*--json*
	One object. *checks* lists the findings, each with check, result, message
	and, where there is one, subject, cure and the program's output. *pass*,
	*warn*, *fail* and *skip* count them. A check can give several findings.

*--timeout* _SEC_
	The deadline for each outside program. The defaults are 120 for *cuda* and
	*peers*, 180 for torch, 60 to build or to run a job, and 20 for the rest.

# EXIT STATUS

0 if nothing failed, 1 if something did, 2 on misuse.

# SEE ALSO

*hwprobectl*(1), *hwprobectl-report*(1), *hwprobectl-advise*(1)
