/* Vulkan's drivers, found as its loader finds them: by their manifests. */
#pragma once

#include "runtimes/libraries.h"

/* Adds the file name of each driver's library that is really there. None without the loader. */
int vulkan_find_drivers(const struct libraries *libraries, struct strv *drivers);

/* The library that a manifest names. False if it is malformed, or for 32-bit programs. */
bool vulkan_parse_manifest(const char *text, char ret_library[TEXT_SIZE]);
