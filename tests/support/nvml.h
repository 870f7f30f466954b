/* A stand-in for NVIDIA's library, which answers from files that a test writes. */
#pragma once

/* Goes before a command, after LIVE. */
#define WITH_NVML "LD_LIBRARY_PATH=$BUILD/tests NVML_STAND_IN=$PWD/nvml "

/*
 * GPU number N is the folder ./nvml/N, with a file for each answer; a missing one is "not
 * supported". The files: bus_id, name, memory, major, minor, cores, node (its minor number), mig,
 * mig_instances, mig_memory, uuid, nvlinkN, far_endN, far_end_type, island (the same for linked
 * GPUs), temp, threshold0 (shutdown), threshold1 (slowdown), threshold3 (GPU max), reasons, power;
 * and status, which is what getting its handle returns. In place of any number, and in ./nvml/init,
 * there may be "hang", "crash", "rubbish", "error CODE" or "slow MILLISECONDS" (which then gives
 * 0). Each start adds a line to ./nvml/starts, and locks that file until its process ends.
 *
 * For readings: busy, used, mig_used, power_limit, energy, clock0, clock2, fan, link_gen,
 * link_width; and compute and graphics, with a line "PID BYTES PERCENT" for each process. MIG
 * instance I may have a folder instanceI with its own uuid, memory, used, gpu_instance,
 * compute_instance and compute.
 */

/* Writes GPU `index` as an RTX 4090 at 40 degrees, which slows down at 90. Returns its folder. */
const char *nvml_gpu(int index, const char *bus_id);

/* How often the library has been started. */
int nvml_starts(void);
