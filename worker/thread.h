#pragma once

/* Nobody joins it. At the limit of tasks it runs in the caller: an answer with a risk is better
 * than none. */
void worker_start_thread(void *(*run)(void *userdata), void *userdata);
