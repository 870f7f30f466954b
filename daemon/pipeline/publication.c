#include "daemon/pipeline/publication.h"

#include "model/profile.h"
#include "monitor/views.h"

void publication_clear(struct publication *publication)
{
    json_object_put(publication->profile);
    json_object_put(publication->stable);
    json_object_put(publication->known_tags);
    *publication = (struct publication){ 0 };
}

int publication_make(struct machine *machine, json_object *last, struct tag_waits *waits,
                     struct publication *publication)
{
    cleanup(strv_clear) struct strv known = { 0 };
    int r = view_profile(machine->monitor, &publication->profile)
        ?: tags_delay(publication->profile, last, &machine->config.tag_delays, machine->monitor->clock.now_usec, waits)
        ?: tags_known(publication->profile, &known);

    if (r < 0)
        return r;
    publication->stable = profile_without_volatile(publication->profile);
    publication->known_tags = doc_new_strings(&known);
    return publication->stable && publication->known_tags ? 0 : -ENOMEM;
}
