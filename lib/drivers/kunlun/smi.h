/*
 * Kunlun's xpu-smi, in its three forms: the table with three rows a card, the one-row table of the
 * R200 and K100, and `-q`. Intel's tool of the same name prints none of them.
 */
#pragma once

#include "probe/context.h"

/* It describes all cards, whatever the arguments. */
int xpu_smi_run(const struct probe *probe, const struct strv *arguments, json_object *records);

/* It cuts `text` up. */
int xpu_smi_parse(char *text, json_object *records);
