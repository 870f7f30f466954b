/*
 * The stand-in for NVML, built with -finstrument-functions: each call from outside adds a byte to
 * the file "calls".
 */
#include "../health/nvml_health_stand_in.c" // NOLINT(bugprone-suspicious-include)

#define hook __attribute__((no_instrument_function, visibility("hidden"))) void

static _Thread_local int depth;

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
hook __cyg_profile_func_enter(void *function, void *caller)
{
    FILE *calls = depth++ ? NULL : open_file(0, "calls", "ae");

    if (calls) {
        fputc('.', calls);
        fclose(calls);
    }
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
hook __cyg_profile_func_exit(void *function, void *caller)
{
    depth--;
}
