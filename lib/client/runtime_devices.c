/* The devices in the order in which this process's runtime numbers them. */
#include "client/context.h"
#include "client/record.h"
#include "client/turns/offers.h"
#include "model/classify.h"

static const char *runtime_of(json_object *device)
{
    return accelerator_has_api(device, "cuda")                                  ? "cuda"
           : accelerator_has_api(device, "rocm")                                ? "rocm"
           : accelerator_is_from(device, "intel") && accelerator_is_gpu(device) ? "xpu"
                                                                                : "";
}

/* The card's record, as readings go by it. A card that hwprobe.conf leaves out has an empty id. */
static int put_device(json_object *list, const struct offers *offers, const struct offer *offer)
{
    const struct visible *visible = visibles_for(&offers->lists, offer->card);
    const struct visible_device *item = visible_find(visible, offer->card, offer->instance);
    size_t index = (size_t)doc_int(offer->device, "runtime_index");
    int r = 0;

    while (r == 0 && doc_length(list) <= index) {
        json_object *unknown = json_object_new_object();

        r = doc_append(list, unknown) ?: doc_set_string(unknown, "id", "");
    }

    json_object *record = doc_at(list, index);
    if (r < 0)
        return r;
    json_object_object_foreach (offer->on_machine, key, value)
        keep_error(&r, doc_set(record, key, doc_copy(value)));
    keep_error(&r, doc_set_known_string(record, "instance_id", record_id(offer->instance)));
    return r
               ?: doc_set_bool(record, "order_is_guess",
                               item && (visible->order_is_guess || item->is_guess));
}

int hwprobe_get_runtime_devices(hwprobe *probe, const hwprobe_record *profile, const char *runtime,
                                hwprobe_record **ret_devices)
{
    cleanup(doc_freep) json_object *record = json_object_new_object();
    cleanup(offers_clear) struct offers offers = { 0 };

    context_begin(probe);
    if (runtime && !text_has_word("cuda rocm xpu", runtime))
        return error_set(&probe->error, -EINVAL, "the runtime is cuda, rocm or xpu, not \"%.64s\"",
                         runtime);

    int r =
        offers_list(probe, record_doc(profile), OFFERS_FOR_CALLER | OFFERS_WITH_VARIABLES, &offers)
            ?: doc_set(record, "accelerators", json_object_new_array());
    runtime = runtime ?: runtime_of(classify_main_device(offers.profile));
    OFFER_FOREACH (offer, &offers)
        if (r == 0 && *runtime && streq(runtime_of(offer->device), runtime) &&
            doc_get(offer->device, "runtime_index"))
            r = put_device(profile_devices(record), &offers, offer);
    if (r == 0)
        *ret_devices = doc_record(steal(record));
    return context_end(probe, r);
}
