/* Finds the machines that differ from most of their like, or from a golden one. */
#pragma once

#include "model/doc.h"

/*
 * `machines` are what facts_of() gives, each with its file's name under "file". With `has_golden`,
 * the first says what is usual. The list has `subject`, `key`, `usual` and `odd`, in which null
 * stands for something absent.
 */
int odd_find(json_object *machines, bool has_golden, json_object **ret_list);
void odd_print(json_object *list);
