#include "daemon/settings.h"

#include "daemon/log.h"
#include "model/profile.h"

static int try_override(const char *path, struct error *error)
{
    cleanup(doc_freep) json_object *trial = NULL;

    return path ? profile_load_override(path, error, &trial) : 0;
}

int settings_load(struct machine *machine, bool leniently, struct error *error)
{
    cleanup(config_clear) struct config config = config_defaults();
    const struct options *options = &machine->options;
    int r = 0;

    /* A snapshot takes nothing from this machine, not even its configuration. */
    if (!options->root || options->config)
        r = (leniently ? config_load_leniently : config_load)(options->config, error, &config);
    if (r < 0)
        return r;

    r = try_override(options->profile ?: config.profile, error);
    if (r < 0 && leniently && !options->profile) {
        free(steal(config.profile));
        r = strv_add(&config.mistakes, TEXT("Profile: %s", error_text(error, r)));
    }
    if (r < 0)
        return r;

    STRV_FOREACH (mistake, &config.mistakes)
        log_line(LOG_ERR, "Skipping a setting: %s", mistake);
    STRV_FOREACH (warning, &config.warnings)
        log_line(LOG_WARNING, "%s", warning);

    struct config old = machine->config;
    machine->config = config;
    config = old;
    return 0;
}
