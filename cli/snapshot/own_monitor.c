#include "cli/snapshot/own_monitor.h"

#include "monitor/cache.h"

static void warn(void *userdata, const char *message)
{
    cli_say("%s", message);
}

int own_monitor_open(struct cli *cli, struct own_monitor *own)
{
    const char *root = cli_option(cli, "root");
    int r = config_load_for_client(cli_option(cli, "config"), root, warn, NULL, &cli->error,
                                   &own->config)
                ?: monitor_new(root, &own->config, warn, NULL, &cli->error, &own->monitor);

    if (r < 0)
        return r;
    own->monitor->never_wake = true;
    if (monitor_is_live(own->monitor))
        monitor_recall(own->monitor, cache_load(), NULL);
    return 0;
}

void own_monitor_clear(struct own_monitor *own)
{
    monitor_free(steal(own->monitor));
    config_clear(&own->config);
}
