/* How the accelerators and network cards of a profile reach each other. */
#pragma once

#include "model/doc.h"

/* A row for each on PCI, with its distance to each row under `links`. NULL without memory. */
json_object *topology_list(json_object *profile);

/* The rows as a matrix. With their `profile`, direct links between GPUs hide the PCIe distance. */
void topology_print(json_object *rows, json_object *profile);
