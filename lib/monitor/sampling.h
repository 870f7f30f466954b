/* Decides what each device's sources are asked, and when, and sends those requests. */
#pragma once

#include "monitor/state.h"

/* For NEED_SAMPLE and NEED_POLL. */
void sampling_poll(struct monitor *monitor, unsigned needs);

/* Asks the backends for the facts that a scan lacks; with NEED_FACTS, for all. */
void sampling_ask_facts(struct monitor *monitor, unsigned needs);

/* For NEED_READ. */
void sampling_read(struct monitor *monitor, unsigned needs);

/* Sends what is wanted, and ends a read that is over. */
void sampling_dispatch(struct monitor *monitor);

/* The groups that callers wait for, of any source. */
unsigned sampling_awaited(const struct monitor *monitor);

/* Whether some source is still to be asked. */
bool sampling_has_more(const struct monitor *monitor);
