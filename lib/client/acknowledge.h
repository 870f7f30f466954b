/* For hwprobectl. Other programs call Acknowledge on the bus. */
#pragma once

#include "client/hwprobe.h"

/* How many findings the daemon cleared. A failure leaves its words in hwprobe_message(). */
int acknowledge_findings(hwprobe *context, const char *id);
