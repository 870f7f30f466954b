#include "device/sensor_reader.h"

#include "model/config.h"

struct sensor *sensor_reader_add(struct sensor_reader *reader, const char *id, const char *label)
{
    struct sensor sensor = { 0 };

    if (config_matches(reader->ignored, id) || config_matches(reader->ignored, label))
        return NULL;
    if (reader->list.count >= LIMIT_SENSORS) {
        root_refuse(reader->root, -E2BIG,
                    TEXT("the machine goes past the limit of %d sensors", LIMIT_SENSORS));
        return NULL;
    }

    TEXT_COPY(sensor.id, id);
    TEXT_COPY(sensor.label, label);
    TEXT_COPY(sensor.source, reader->source);

    struct sensor *added = sensors_add(&reader->list, &sensor);
    if (!added)
        root_refuse(reader->root, -ENOMEM, "out of memory");
    return added;
}

bool sensor_reader_begin(struct sensor_reader *reader, const char *source)
{
    TEXT_COPY(reader->source, source);
    if (step_begin(reader->steps, source))
        return true;

    struct sensor *stand_in = sensor_reader_add(reader, source, "not answering");
    if (stand_in)
        stand_in->unanswered = true;
    return false;
}
