/* What only hwprobectl asks of the daemon. A failure leaves its words in hwprobe_message(). */
#pragma once

#include "client/hwprobe.h"
#include "model/doc.h"

int admin_get_history(hwprobe *context, json_object **ret_list);

/* How many findings it cleared. -EHOSTUNREACH if there is no daemon. */
int admin_acknowledge(hwprobe *context, const char *id, const char *user);

/* A descriptor, as from inhibit_take(). -EHOSTUNREACH if there is no daemon. */
int admin_inhibit(hwprobe *context);

/* Returns once the daemon has published a new scan. */
int admin_rescan(hwprobe *context);
