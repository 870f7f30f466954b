/* What root asks of the daemon through hwprobectl. A failure leaves its words in hwprobe_message().
 */
#pragma once

#include "client/hwprobe.h"

/* How many findings it cleared. -EHOSTUNREACH if there is no daemon. */
int admin_acknowledge(hwprobe *context, const char *id, const char *user);

/* A descriptor, as from inhibit_take(). -EHOSTUNREACH if there is no daemon. */
int admin_inhibit(hwprobe *context);

/* Returns once the daemon has published a new scan. */
int admin_rescan(hwprobe *context);
