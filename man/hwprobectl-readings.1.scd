hwprobectl-readings(1)

# NAME

hwprobectl-readings - each accelerator's load, memory, power and processes

# SYNOPSIS

*hwprobectl* [*--json*] *readings* [_SELECTOR_]

# DESCRIPTION

Prints one sample of each accelerator, or of those that match _SELECTOR_. With
*--json* it is an array with an object for each.

The values come from *hwprobed*(8), whose callers share a sample for up to a
second. Without the daemon they are read directly. The processes are always
read with the caller's own rights.

A value is left out if the driver does not give it, or gives one that cannot be
true. 0 is a value. Where a driver has only counters, a first sample takes 0.2 s.

# KEYS

Each is an integer unless noted.

*id*
	The accelerator's. A string.

*busy_percent*
	The share of time in which it had work. For an Intel GPU, in which it was out
	of its idle state. A Gaudi's driver estimates it from the power. Where the
	driver gives none, or a Raven or Picasso APU says 100, it is the sum of its processes'.

*mem_used_bytes*, *mem_free_bytes*
	Its memory that is in use, and what a new job could get. Where memory is
	shared, the second is limited by available RAM. Under MIG it is that of the
	roomiest instance.

*temp_mc*, *mem_temp_mc*
	In thousandths of a degree Celsius: the chip's edge, or else its package; and
	its memory.

*power_mw*, *power_limit_mw*, *energy_mj*
	What it draws, may draw for long, and has drawn since its driver started. An
	AMD APU's figures include its CPU.

*clock_mhz*, *mem_clock_mhz*
	Of its cores, and of its memory.

*fan_rpm*, *fan_percent*
	The speed of its fastest fan, and the share of top speed that is asked for.

*link_gen*, *link_width*
	The PCIe link to its slot as it runs now. An idle card lowers both.

*throttled*
	A list, which may be empty, of why its clock is held down: _power_,
	_thermal_, _current_, _hardware_ (a signal on the board) or _setting_.

*process_count*
	How many processes the driver counts on it, whoever owns them. NVIDIA only.

*instances*
	Of a divided card, a list of _index_, _mem_bytes_, _mem_used_bytes_ and
	_mem_free_bytes_. Instances of one GPU instance show the same memory.

*claimed*
	Whether *hwprobectl-run*(1) holds any of it. A boolean, and not in the daemon's.

*counters*
	An object with what the last check of health counted, also if the device is
	asleep or lost now; see _Counters_ in *hwprobectl-export*(1). It needs the daemon.

*asleep*
	True if it is suspended. It is then not read, and has no values.

*resting*
	Shown as "idle, not polled". True while it is left alone so that it can fall asleep, or for *inhibit*. It then has
	only the values that can be read without putting that off.

*silent*
	True if its driver or library has not answered in time: 0.7 s after the other
	devices have, or else 5 s for a driver and *VendorTimeout* for a library. One
	that is starting gets a third of that more for each further card. Later samples
	do not wait for the device until it has answered.

*lost*
	True if it has stopped responding. It then has no values.

*processes*
	A list, with most memory first, of _pid_ and, where known, _user_, _command_, _unit_,
	_container_ (the short id), _mem_bytes_, _busy_percent_ (of its busiest
	engine), _compute_ (false if it only draws) and its _instances_. A DRM client that several descriptors or processes share is counted
	once. Inside a container, ROCm and older NVIDIA drivers give the host's pids.

*processes_hidden*
	True if there are processes that the caller may not look into, so that the
	list may be short. Root sees all.

# SERIES

*hwprobectl export prometheus* has the values that are known, in base units and
in the order above, as _accelerator_busy_ratio_,
_accelerator_memory_used_bytes_,
_accelerator_memory_free_bytes_,
_accelerator_temperature_celsius_,
_accelerator_memory_temperature_celsius_,
_accelerator_power_watts_,
_accelerator_power_limit_watts_,
_accelerator_energy_joules_total_,
_accelerator_clock_hertz_,
_accelerator_memory_clock_hertz_,
_accelerator_fan_rpm_,
_accelerator_fan_ratio_,
_accelerator_link_generation_,
_accelerator_link_lanes_,
_accelerator_throttled_,
_accelerator_processes_.
Energy is a counter, and throttling has a series for each cause.

# SLEEP

Each read of a GPU restarts its idle timer. So a device that may sleep, and has
been idle for 3 s and four samples, is left alone for twice its driver's delay and 2 s
more. If it is still awake then, something else is holding it, and it is read
for 30 s before the next try. NVML touches every NVIDIA card, so while one
sleeps or is left alone, the others are left alone too.

Without the daemon this holds within one run: use *hwprobectl-top*(1) rather
than this verb in a loop.

# EXIT STATUS

0, also if no device matches; 1 on failure; 2 for a malformed selector.

# SEE ALSO

*hwprobectl*(1), *hwprobectl-top*(1), *org.hwprobe.Probe1*(5), *libhwprobe*(3)
