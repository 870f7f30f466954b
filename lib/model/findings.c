#include "model/findings.h"

#include "util/text.h"

#define FINDING_ROW(name, code, severity, action, clears, ...)                                     \
    [FINDING_##name] = { code, SEVERITY_##severity, ACTION_##action, CLEARS_##clears, __VA_ARGS__ },

const struct finding_row findings[FINDING_COUNT] = { FINDINGS(FINDING_ROW) };

const char *severity_name(enum severity severity)
{
    static const char *const names[] = { "info", "degraded", "failed" };

    return names[severity];
}

const char *action_name(enum action action)
{
    static const char *const names[] = { "none", "restart_job", "reset", "reboot", "service" };

    return names[action];
}
