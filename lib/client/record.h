/* A record is a JSON document under another name. */
#pragma once

#include "client/hwprobe.h"
#include "model/doc.h"

static inline json_object *record_doc(const hwprobe_record *record)
{
    return (json_object *)record;
}

static inline hwprobe_record *doc_record(json_object *doc)
{
    return (hwprobe_record *)doc;
}

static inline void record_freep(hwprobe_record **record)
{
    hwprobe_record_free(*record);
}

static inline void hwprobe_freep(hwprobe **context)
{
    hwprobe_free(*context);
}
