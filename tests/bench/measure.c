/*
 * The benchmark's stopwatch. Two things that are compared take turns, so that both meet the same
 * noise. It prints microseconds.
 *
 *   measure get SERVICE PATH INTERFACE PROPERTY    medians of Get and of Peer.Ping
 *   measure call SERVICE PATH INTERFACE METHOD [STRING]     the same of a method
 *   measure race COUNT COMMAND... -- COMMAND...    medians of the two, and their peak KiB
 *   measure hotplug TREE COMMAND...                median and p99, last uevent to signal
 */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <systemd/sd-bus.h>

#include "model/vocabulary.h"
#include "tests/support/uevent.h"
#include "util/base.h"

enum { MOST_SAMPLES = 5000, BURSTS = 300, BURST_LENGTH = 20 };

static double samples[2][MOST_SAMPLES];

static void require(int r, const char *what)
{
    if (r >= 0)
        return;
    fprintf(stderr, "measure: %s: %s\n", what, strerror(-r));
    exit(EXIT_FAILURE);
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double percentile(double *values, size_t count, size_t percent)
{
    qsort(values, count, sizeof *values, compare);
    return values[count * percent / 100];
}

/* Slow calls get fewer samples. */
static void measure_get(char **names, bool is_method)
{
    const double end = now() + 3e6;
    size_t i = 0;
    cleanup(sd_bus_close_unrefp) sd_bus *bus = NULL;

    require(sd_bus_open_system(&bus), "the bus");
    for (; i < MOST_SAMPLES && (i < 20 || now() < end); i++) {
        double began = now();
        require(is_method
                    ? sd_bus_call_method(bus, names[0], names[1], names[2], names[3], NULL, NULL,
                                         names[4] ? "s" : "", names[4])
                    : sd_bus_call_method(bus, names[0], names[1], "org.freedesktop.DBus.Properties",
                                         "Get", NULL, NULL, "ss", names[2], names[3]),
                names[3]);
        double between = now();
        require(sd_bus_call_method(bus, names[0], names[1], "org.freedesktop.DBus.Peer", "Ping",
                                   NULL, NULL, ""),
                "Ping");
        samples[0][i] = between - began;
        samples[1][i] = now() - between;
    }
    printf("%f %f\n", percentile(samples[0], i, 50), percentile(samples[1], i, 50));
}

static pid_t spawn_quietly(char **argv)
{
    posix_spawn_file_actions_t files;
    pid_t pid = 0;

    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    require(-posix_spawnp(&pid, argv[0], &files, NULL, argv, environ), argv[0]);
    posix_spawn_file_actions_destroy(&files);
    return pid;
}

static void measure_race(size_t count, char **words)
{
    char **commands[2] = { words, words };
    struct rusage usage[2] = { 0 };
    int status = 0;

    /* The last one, since the first command may have its own. */
    for (char **word = words; *word; word++)
        if (strcmp(*word, "--") == 0)
            commands[1] = word;
    require(commands[1] != words && count && count <= MOST_SAMPLES ? 0 : -EINVAL, "race");
    *commands[1]++ = NULL;

    for (size_t i = 0; i < 2 * count; i++) {
        double began = now();

        wait4(spawn_quietly(commands[i % 2]), &status, 0, &usage[i % 2]);
        samples[i % 2][i / 2] = now() - began;
        require(status ? -ECHILD : 0, commands[i % 2][0]);
    }
    printf("%f %f %ld %ld\n", percentile(samples[0], count, 50), percentile(samples[1], count, 50),
           usage[0].ru_maxrss, usage[1].ru_maxrss);
}

static int on_signal(sd_bus_message *message, void *userdata, sd_bus_error *error)
{
    *(bool *)userdata = true;
    return 0;
}

/* The tree has an accelerator in /card, which each burst links to the bus or takes off it. */
static void measure_hotplug(const char *tree, char **command)
{
    cleanup(sd_bus_close_unrefp) sd_bus *bus = NULL;
    const char *link = "sys/bus/pci/devices/0000:ff:00.0";
    cleanup(closep) int folder = open(tree, O_PATH | O_CLOEXEC);
    bool signalled;

    require(uevent_isolate(), "a network namespace");
    require(sd_bus_open_system(&bus), "the bus");
    require(sd_bus_match_signal(bus, NULL, NULL, BUS_PATH, NULL, "PropertiesChanged", on_signal,
                                &signalled),
            "a match");

    pid_t daemon = spawn_quietly(command);
    for (int tries = 0;
         sd_bus_call_method(bus, BUS_NAME, BUS_PATH, BUS_INTERFACE, "Rescan", NULL, NULL, "") < 0;
         tries++)
        require(tries < 1000 && usleep(10000) == 0 ? 0 : -ETIMEDOUT, command[0]);

    for (size_t i = 0; i < BURSTS; i++) {
        require((i % 2 ? unlinkat(folder, link, 0) : symlinkat("/card", folder, link)) < 0 ? -errno
                                                                                           : 0,
                link);
        for (int j = 0; j < BURST_LENGTH; j++)
            require(uevent_send(i % 2 ? "remove" : "add", "pci"), "a uevent");

        double began = now();
        signalled = false;
        while (!signalled) // NOLINT(bugprone-infinite-loop): the match sets it
            if (sd_bus_process(bus, NULL) == 0)
                require(sd_bus_wait(bus, 10 * USEC_PER_SEC) > 0 ? 0 : -ETIMEDOUT, "the signal");
        samples[0][i] = now() - began;
    }
    kill(daemon, SIGTERM);
    waitpid(daemon, NULL, 0);
    printf("%f %f\n", percentile(samples[0], BURSTS, 50), percentile(samples[0], BURSTS, 99));
}

int main(int argc, char **argv)
{
    if ((argc == 6 || argc == 7) && (strcmp(argv[1], "get") == 0 || strcmp(argv[1], "call") == 0))
        measure_get(argv + 2, strcmp(argv[1], "call") == 0);
    else if (argc >= 6 && strcmp(argv[1], "race") == 0)
        measure_race(strtoul(argv[2], NULL, 10), argv + 3);
    else if (argc >= 4 && strcmp(argv[1], "hotplug") == 0)
        measure_hotplug(argv[2], argv + 3);
    else
        require(-EINVAL, "the arguments");
    return EXIT_SUCCESS;
}
