hwprobe-conditions(7)

# NAME

hwprobe-conditions - asking about a machine, and selecting its accelerators

# SYNOPSIS

*hwprobectl check* cuda,rocm 'gpu_mem>=8G'++
*hwprobectl check* 'count(cuda capability>=8.0 free>=20G)>=2'++
*hwprobectl accelerators* 'gpu mem>=20G !removable'

# DESCRIPTION

A *condition* is about the machine, and a *selector* about one accelerator. Both
are terms, parted by spaces, that must all hold. Quote terms with < > ! or
brackets, which the shell would take.

[[ *cuda*
:[ the word holds
|  *!wsl2*
:  it does not
|  *cuda,rocm*
:  either; each may have its own !
|  *class=jetson,arm64_cpu*
:  the key has one of these values; with != none of them
|  *ram>=8G*
:  a comparison: < <= > >=
|  *cpu_model~xeon*
:  the text has that in it, in any letter case; with !~ it has not

K, M, G and T are powers of 1000, so a card sold as 8 GB passes *mem>=8G*; Ki,
Mi, Gi and Ti are powers of 1024. A value with spaces goes in quotes; a comma
always parts two values. A comparison with an unknown number, size or version is
false, whatever its operator.

Versions are compared number by number, and a missing number is 0: 550.120 is
above 550.90, and 8 is 8.0.

An empty or malformed text, or an unknown word, key, unit or value of a closed
set, is an error on every machine, and never a no. A no names the first term that
fails, the device that came nearest, and the cause behind an administrator's tag.

# CONDITIONS

The words are tags, built in (see *org.hwprobe.Probe1*(5)) or the
administrator's (see *hwprobe.conf*(5)). Any key of the profile that is not a
list can be compared, and so can these:

[[ *class*
:[ hardware_class
|  *ram*
:  the size of RAM
|  *cores*
:  n_physical
|  *gpus*, *npus*
:  how many are usable
|  *thermal*
:  nominal < warm < hot < critical; unknown orders as nominal
|  *count(*_SELECTOR_*)*
:  how many usable accelerators match

For a process under cgroup limits, *ram* is at most its memory limit, and *cores*
at most the cores of its cpuset and the whole CPUs of its quota, or 1. Its view
of the profile then has _allowed_ram_bytes_ or _allowed_cores_.
*ram_total_bytes* and *n_physical* are always the machine's.

*has(*_SELECTOR_*)* holds if a usable accelerator matches. Like a tag, it may
follow a ! or stand between commas. Neither *has()* nor *count()* can hold another, or
*!usable*; to notice a card that is lost, write *count(gpu)=8*.

## The gpu\_ terms

*gpu_mem*, *gpu_name*, *gpu_sm_count* and *gpu_capability* all speak of one and
the same device. Beside a GPU's API or vendor tag, that is any usable GPU with
the tag; otherwise it is the main device. If several terms have such tags, each
needs a GPU that passes.

With a 2 GB NVIDIA card beside a 24 GB Radeon:

[[ *cuda,rocm gpu_mem>=8G*
:[ yes: the Radeon
|  *cuda gpu_mem>=8G*
:  no
|  *gpu_mem>=8G*
:  no: the NVIDIA card is the main device
|  *has(gpu mem>=8G)*
:  yes

# SELECTORS

[[ *cuda*, *amd*, *npu*, *gpu_discrete*
:[ has that API, vendor or kind
|  *gpu*
:  is any kind of GPU
|  *usable*, *removable*
:  has that key, and it is true; any such key will do
|  *healthy*
:  has the health ok
|  *mem>=20G*, *gpu_mem>=20G*
:  has that much memory
|  *numa_node=0*, *target=gfx1100,gfx1101*
:  compares so; any key of an accelerator that is not a list will do
|  *driver_version>=550.90*
:  compares so, as a version
|  *capability>=8.0*
:  the same of its target: sm_86 is 8.6
|  *dtype=bf16*
:  has that dtype
|  *name~A100*
:  has that in its name
|  *free>=20G*, *busy<10*
:  has that much memory free, or is that many percent busy, now
|  *temp_mc<80000*, *throttled!=thermal*, *!claimed*
:  has that reading now; each key in *hwprobectl-readings*(1) is a field

*id*, *bus_id*, *pci_id* and *uuid* may be spelled as lspci, nvidia-smi and others
print them, in any case.

A divided card matches if one of its instances does, and counts once; *mem* and
*gpu_mem* are then an instance's. An instance also answers to its card's *id*,
*uuid* and *index*.

AMD's targets have a capability as well, as in PyTorch: gfx1100 is 11.0. Write
*cuda capability>=8.0* to mean NVIDIA's.

A device that sleeps has *busy* 0, and all of its own memory is *free*, whatever an
idle program has left there. One that is idle and not polled may have work by now,
so it matches no term on a value that it lacks. *advise* goes by the size of either.
An integrated GPU's *free* is RAM, so add *cuda* or *gpu_discrete* to mean a card.

# SEE ALSO

*hwprobectl*(1), *hwprobe.conf*(5), *org.hwprobe.Probe1*(5)
