#pragma once

/* The path of one of our programs in the libexec folder, to be freed. NULL without memory. */
char *libexec_find(const char *name);
