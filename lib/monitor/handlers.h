/* Answers the requests of protocol.h. */
#pragma once

#include "monitor/call.h"

typedef int handler(struct handlers *handlers, struct worker_call *call);

/*
 * The reply to call->request, for the caller to release; NULL without memory. Its error is
 * -EWOULDBLOCK if `announce` refused a step. `vendor` is NULL outside the worker.
 */
json_object *handlers_answer(struct handlers *handlers, struct worker_call *call, handler *vendor);
