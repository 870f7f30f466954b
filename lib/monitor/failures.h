/* What follows when a request hangs: the source's status, a warning, and when it is tried again. */
#pragma once

#include "monitor/state.h"

/* Every outcome goes through here. `name` is for the warning. */
void failures_note(struct monitor *monitor, struct source *source, const struct outcome *outcome,
                   const char *name);

/* False while a source that has hung is left alone, or a driver still holds its thread. */
bool failures_may_retry(struct monitor *monitor, struct source *source);

/* For work in steps: fills work->skip, adds the step at which it hung, and ends the work. */
void failures_begin_steps(struct monitor *monitor, struct stepped *work);
int failures_add_step(struct monitor *monitor, struct stepped *work, const struct request *request,
                      struct source *source);
void failures_end_steps(struct monitor *monitor, const struct stepped *work);
