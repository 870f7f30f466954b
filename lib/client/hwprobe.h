/* SPDX-License-Identifier: MIT */

/*
 * libhwprobe: what hardware this machine has, whether it can be used, and when that changes.
 *
 * Functions that return int give a negative errno on failure, and then leave their outputs alone.
 * The library never prints or exits. An object is for one thread at a time, together with the
 * records and watches that came from it. See libhwprobe(3); the keys are in org.hwprobe.Probe1(5).
 */
#ifndef HWPROBE_H
#define HWPROBE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Where answers come from. */
typedef struct hwprobe hwprobe;

/* Keys and their values: a profile, an accelerator, a cluster, a sensor or an event. */
typedef struct hwprobe_record hwprobe_record;

/* A subscription to changes. */
typedef struct hwprobe_watch hwprobe_watch;

/* What a key or an item of a list holds. Later versions may add types. */
enum hwprobe_type {
    HWPROBE_TYPE_NONE, /* it is missing */
    HWPROBE_TYPE_STRING,
    HWPROBE_TYPE_INT,
    HWPROBE_TYPE_BOOL,
    HWPROBE_TYPE_DOUBLE,
    HWPROBE_TYPE_LIST,
    HWPROBE_TYPE_RECORD,
};

/* Of the library that is running, such as "0.3.0". */
const char *hwprobe_version(void);

/* By default the daemon is asked; without one, the machine is probed. */
int hwprobe_new(hwprobe **ret_probe);
void hwprobe_free(hwprobe *probe);

/* Other sources: this machine without the daemon, a snapshot, or a saved profile. */
int hwprobe_use_local(hwprobe *probe);
int hwprobe_use_root(hwprobe *probe, const char *folder);
int hwprobe_use_file(hwprobe *probe, const char *path);

/* The daemon alone: without one, questions fail. */
int hwprobe_use_daemon(hwprobe *probe);

/* Another hwprobe.conf, in which any mistake is an error. NULL is the system's again. */
int hwprobe_set_config(hwprobe *probe, const char *path);

/*
 * How long each call may wait for the daemon and the hardware before it fails with -ETIMEDOUT.
 * With 0, the default, each device and sensor still has a limit of its own.
 */
int hwprobe_set_timeout(hwprobe *probe, uint64_t usec);

/* Whether a question has the bus start a daemon that is not running. By default it does. */
int hwprobe_set_autostart(hwprobe *probe, bool autostart);

/* Whether a sleeping card is woken once, for facts that nothing has cached. By default it is. */
int hwprobe_set_wake(hwprobe *probe, bool wake);

/* Under WSL2, the Python whose torch_directml makes a GPU usable. NULL, the default, is none. */
int hwprobe_set_python(hwprobe *probe, const char *path);

/*
 * Promises that only these keys and tags of a profile will be looked at, so that slow hardware
 * which does not bear on them is left alone. `names` is keys or a condition; NULL is everything.
 * The word "readings" says that hwprobe_read() follows, so that a vendor's library starts only
 * once.
 */
int hwprobe_need_only(hwprobe *probe, const char *names);

/* Where the last answer came from: "daemon", "local", "snapshot" or "file"; "" before the first. */
const char *hwprobe_source(const hwprobe *probe);

/* What went wrong without making a call fail, each thing once; then NULL. `probe` owns it. */
const char *hwprobe_next_warning(hwprobe *probe);

/* Why the last call on `probe` failed, or why a condition does not hold. Never NULL. */
const char *hwprobe_message(const hwprobe *probe);

/* The machine's profile, the same for every caller. Release it with hwprobe_record_free(). */
int hwprobe_get_profile(hwprobe *probe, hwprobe_record **ret_profile);

/* Its "hardware_class" alone, which is less for the daemon to send. Release it with free(). */
int hwprobe_get_class(hwprobe *probe, char **ret_class);

/*
 * A copy of `profile` in which the devices that the calling process cannot use are unusable, each
 * with its reason, and the class and tags follow. No device is opened.
 */
int hwprobe_for_caller(hwprobe *probe, const hwprobe_record *profile, hwprobe_record **ret_profile);

/*
 * What an inference server in the calling process should start with, from the machine's `profile`:
 * "device", "dtype", "threads", "cpus" and "memory_bytes", each with a reason. It follows the
 * process's affinity, cgroups and *_VISIBLE_DEVICES. The keys are in hwprobectl-advise(1).
 */
int hwprobe_advise(hwprobe *probe, const hwprobe_record *profile, hwprobe_record **ret_advice);

/* A flag: the advice is for a process that may use all of the machine. */
#define HWPROBE_ADVISE_MACHINE 1U

/* A flag: where nothing has room, there is advice all the same, whose "fit" is "none". */
#define HWPROBE_ADVISE_EVEN_IF_NONE 2U

/* The same for a model of `need_bytes`, with "fit" and "device_ids"; -ENOSPC if it fits nowhere. */
int hwprobe_advise_for(hwprobe *probe, const hwprobe_record *profile, int64_t need_bytes,
                       unsigned flags, hwprobe_record **ret_advice);

/* The bytes of a size such as "20G". -EINVAL also for "20" and "70B", which are surely slips. */
int hwprobe_parse_size(hwprobe *probe, const char *text, int64_t *ret_bytes);

/*
 * A record whose key "accelerators" lists the devices as this process's runtime numbers them, so
 * that item 1 is PyTorch's "cuda:1". `runtime` is "cuda", "rocm" or "xpu"; NULL is that of the main
 * device. See libhwprobe(3) for instances, and for when the order is a guess.
 */
int hwprobe_get_runtime_devices(hwprobe *probe, const hwprobe_record *profile, const char *runtime,
                                hwprobe_record **ret_devices);

/* A record whose key "sensors" lists them. */
int hwprobe_get_sensors(hwprobe *probe, hwprobe_record **ret_sensors);

/* The same, but a probe's are those of the last profile or readings, and are not read again. */
int hwprobe_get_profile_sensors(hwprobe *probe, hwprobe_record **ret_sensors);

/*
 * A record whose key "readings" has, for each accelerator, its load, memory, power and processes
 * of this moment. What is unknown is left out. The keys are in hwprobectl-readings(1).
 */
int hwprobe_get_readings(hwprobe *probe, hwprobe_record **ret_readings);

enum {
    HWPROBE_READ_PROCESSES = 1 << 0,
    HWPROBE_READ_QUICK = 1 << 1, /* only what takes no vendor's library and no second sample */
};

/* The same for the accelerators of a profile that the caller has, which is cheaper to repeat. */
int hwprobe_read(hwprobe *probe, const hwprobe_record *profile, unsigned flags,
                 hwprobe_record **ret_readings);

/* A record whose key "jobs" lists who uses, claims and waits for them, as hwprobectl-ps(1) does. */
int hwprobe_get_jobs(hwprobe *probe, const hwprobe_record *profile, hwprobe_record **ret_jobs);

/* 1 if a condition such as "cuda gpu_mem>=8G" holds, 0 if not, -EINVAL if it is malformed. */
int hwprobe_check(hwprobe *probe, const hwprobe_record *profile, const char *condition);

/*
 * How many of the profile's accelerators, usable or not, match a selector such as "cuda mem>=20G",
 * and a record whose key "accelerators" lists them. With none, hwprobe_message() says which came
 * nearest. -EINVAL if the selector is malformed.
 */
int hwprobe_select(hwprobe *probe, const hwprobe_record *profile, const char *selector,
                   hwprobe_record **ret_matches);

/* Accepts NULL. Not for the records inside another, which belong to that one. */
void hwprobe_record_free(hwprobe_record *record);

/* Its keys in order, known to this library or not. NULL past the end. */
const char *hwprobe_record_key(const hwprobe_record *record, size_t index);
enum hwprobe_type hwprobe_record_type(const hwprobe_record *record, const char *key);

/* The record under a key, or NULL. */
const hwprobe_record *hwprobe_record_child(const hwprobe_record *record, const char *key);

/* NULL if the key is missing or holds no string. Strings live as long as their record. */
const char *hwprobe_record_string(const hwprobe_record *record, const char *key);

/* -ENOENT if the key is missing, -EINVAL if it is of another type. */
int hwprobe_record_int(const hwprobe_record *record, const char *key, int64_t *ret_value);
int hwprobe_record_bool(const hwprobe_record *record, const char *key, bool *ret_value);
int hwprobe_record_double(const hwprobe_record *record, const char *key, double *ret_value);

/* Lists. A missing key has no items; past the end there is NULL or -ENOENT. */
size_t hwprobe_record_count(const hwprobe_record *record, const char *key);
const char *hwprobe_record_string_at(const hwprobe_record *record, const char *key, size_t index);
int hwprobe_record_int_at(const hwprobe_record *record, const char *key, size_t index,
                          int64_t *ret_value);
const hwprobe_record *hwprobe_record_at(const hwprobe_record *record, const char *key,
                                        size_t index);
enum hwprobe_type hwprobe_record_type_at(const hwprobe_record *record, const char *key,
                                         size_t index);
int hwprobe_record_bool_at(const hwprobe_record *record, const char *key, size_t index,
                           bool *ret_value);
int hwprobe_record_double_at(const hwprobe_record *record, const char *key, size_t index,
                             double *ret_value);

/* A list inside a list, as a record whose items are under the key NULL. */
const hwprobe_record *hwprobe_record_list_at(const hwprobe_record *record, const char *key,
                                             size_t index);

/* The record as JSON. Release it with free(). */
int hwprobe_record_json(const hwprobe_record *record, char **ret_json);

/* A record whose key "events" lists those that the daemon still has, the oldest first. */
int hwprobe_get_events(hwprobe *probe, hwprobe_record **ret_events);

/*
 * Subscribes to the daemon's events from now on. It succeeds with no daemon or no bus, and carries
 * on when they appear or restart. Subscribe first and get the profile second, to miss nothing.
 */
int hwprobe_watch_new(hwprobe *probe, hwprobe_watch **ret_watch);

/* The same, starting after event `seq` of that `instance`. With NULL, of the running daemon. */
int hwprobe_watch_new_since(hwprobe *probe, const char *instance, uint64_t seq,
                            hwprobe_watch **ret_watch);
void hwprobe_watch_free(hwprobe_watch *watch);

/*
 * Readable when hwprobe_watch_next() has work. It stays the same, and belongs to the watch. After
 * fork(), the child calls this again before it polls; both processes then get every event.
 */
int hwprobe_watch_fd(const hwprobe_watch *watch);

/*
 * 1 and an event, to be released with hwprobe_record_free(); or 0 if there is none for now.
 * Besides the daemon's events there are these types, which have no "seq":
 *   profile_changed   get the profile again; one for each settled change
 *   daemon_stopped, daemon_started
 *   events_missed     the daemon no longer has some that came before the next one
 */
int hwprobe_watch_next(hwprobe_watch *watch, hwprobe_record **ret_event);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
