/* Whether NVIDIA's driver as it is installed suits a GPU: branch, flavour and libraries. */
#pragma once

#include "device/scan.h"

/* Where the GPU Operator keeps a driver that runs in a container. */
#define NVIDIA_CONTAINER_ROOT "/run/nvidia/driver"

/* Where its libraries may be. The first few are not in the loader's own path. */
extern const char *const nvidia_library_folders[];
enum { NVIDIA_PRIVATE_FOLDERS = 6 };

void nvidia_choose_module(const struct device *device, struct module_choice *choice);

bool nvidia_diagnose(struct scan *scan, struct device *device, const struct module_files *files,
                     enum reason reason);

/* The part of that which is about the open and the proprietary module. `files` may be NULL. */
bool nvidia_diagnose_flavour(struct scan *scan, struct device *device,
                             const struct module_files *files, enum reason reason);

bool nvidia_is_installed(struct root *root);

/* Gives the reason version_mismatch if the libraries are not the loaded module's. */
void nvidia_check_versions(struct scan *scan, struct device *device);

/* The loaded module's version, into the buffer; or "". */
void nvidia_read_version(struct root *root, char *buffer, size_t size);

/* The last branch that drives it, or 0 if the current one does. */
int nvidia_last_branch(const struct device *device);
bool nvidia_is_chipset(const struct device *device);
