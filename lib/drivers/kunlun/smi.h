/*
 * Kunlun's xpu-smi, in its three forms: the table with three rows a card, the one-row table of the
 * R200 and K100, and `-q`. Intel's tool of the same name prints none of them.
 */
#pragma once

#include "model/doc.h"

/* Adds a record for each card, with `bus_id` and the keys of its metrics. */
int xpu_smi_run(uint64_t timeout_usec, json_object *records);

/* It cuts `text` up. */
int xpu_smi_parse(char *text, json_object *records);
