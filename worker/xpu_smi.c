/* Kunlun's xpu-smi, which describes all cards at once. One run serves all requests of a round. */
#include "drivers/kunlun/smi.h"
#include "worker/backends.h"

void query_xpu_smi(struct query *query)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static json_object *records;
    static int64_t last_round = -1;
    int64_t round = doc_int(query->call->request, "round");

    /* Its time is the monitor's to limit. */
    pthread_mutex_lock(&lock);
    if (round != last_round) {
        doc_replace(&records, json_object_new_array());
        xpu_smi_run(8 * (uint64_t)doc_int(query->call->request, "timeout_usec"), records);
        last_round = round;
    }

    /* A copy, since json-c does not count references across threads. */
    json_object *own = doc_find(records, "bus_id", query->device->bus_id);
    cleanup(doc_freep) json_object *record = own ? doc_copy(own) : NULL;
    pthread_mutex_unlock(&lock);

    sample_from_record(&query->sample, record);
    query_set(query, record ? METRIC_STATUS : METRIC_START_STATUS, !record);
}
