#include "cli/diagnose/launch.h"

#include <fcntl.h>
#include <limits.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "util/file.h"

#define JOB_USEC (60 * USEC_PER_SEC)
/* Asked to end, Open MPI also removes its files from /dev/shm. */
#define GRACE_USEC (3 * USEC_PER_SEC)

static const unsigned char job_source[] = {
#include "cli/diagnose/job.c.in.inc"
    0
};

/*
 * It must start as root, and talk through shared memory only. No setting holds Open MPI 5's
 * launcher to loopback, so that is left to launch_confine().
 */
static const char *const settings[] = {
    "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_pml=ob1",
    "OMPI_MCA_btl=self,vader",  "OMPI_MCA_oob_tcp_if_include=lo",   "UCX_TLS=sm,self",
};

/* With these the launcher would use the other nodes of an allocation, or refuse our settings. */
static const char *const dropped[] = {
    "SLURM_",
    "PBS_",
    "LSB_",
    "PE_HOSTFILE=",
    "HYDRA_HOST_FILE=",
    "OMPI_MCA_oob_tcp_if_exclude=",
    "OMPI_MCA_orte_default_hostfile=",
};

/* The first thing in `text` that looks like 4.1.4, or "". */
static void find_version(const char *text, char ret_version[32])
{
    *ret_version = '\0';
    while (*(text += strcspn(text, "0123456789"))) {
        size_t length = strspn(text, "0123456789.");

        if (length > 2 && memchr(text, '.', length - 1)) {
            text_format(ret_version, 32, "%.*s", (int)length, text);
            return;
        }
        text += length;
    }
}

/* Ours, less what `dropped` and `extra` name, and `extra`. It points into both. */
static const char **new_environment(const char *const *extra, size_t n_extra)
{
    size_t count = 0;

    while (environ[count])
        count++;

    const char **entries = calloc(count + n_extra + 1, sizeof(char *));
    if (!entries)
        return NULL;
    memcpy(entries, extra, n_extra * sizeof(char *));
    count = n_extra;
    for (char **entry = environ; *entry; entry++) {
        bool keep = true;

        FOREACH (prefix, dropped)
            keep &= !startswith(*entry, *prefix);
        for (size_t i = 0; i < n_extra; i++)
            keep &= strncmp(*entry, extra[i], strcspn(extra[i], "=") + 1) != 0;
        if (keep)
            entries[count++] = *entry;
    }
    return entries;
}

/* With TMPDIR in our folder, what a killed compiler or launcher leaves goes with it. */
static bool run_in(const char *folder, const char *const *argv, const char *setting,
                   struct answer *answer)
{
    const char *extra[ELEMENTS(settings) + 2];
    char tmpdir[PATH_MAX];
    size_t count = 0;

    FOREACH (entry, settings)
        extra[count++] = *entry;
    extra[count++] = TEXT_FORMAT(tmpdir, "TMPDIR=%s", folder);
    if (setting)
        extra[count++] = setting;

    cleanup(freep) const char **env = new_environment(extra, count);
    if (!env)
        outside_out_of_memory();
    return outside_run(
        (struct child_request){ argv, env, JOB_USEC, GRACE_USEC, .with_stderr = true }, answer);
}

bool launch_find(const struct model *model, struct launcher *ret_launcher, struct answer *answer)
{
    struct launcher launcher = { 0 };

    for (const char *const *name = model->launchers; *name; name++) {
        launcher.command = *name;
        outside_run((struct child_request){ ARGV(*name, "--version"), .with_stderr = true },
                    answer);
        if (answer->code != -ENOENT)
            break;
    }
    if (strstr(answer->text, "Open MPI") || strstr(answer->text, "OpenRTE"))
        launcher.family = LAUNCHER_OPEN_MPI;
    else if (strstr(answer->text, "HYDRA") || strstr(answer->text, "Intel(R) MPI"))
        launcher.family = LAUNCHER_HYDRA;
    if (!*answer->problem)
        find_version(answer->text, launcher.version);
    *ret_launcher = launcher;
    /* Not every launcher knows --version, so only running the job can condemn one. */
    return answer->code == 0;
}

bool launch_build(const struct model *model, const char *folder, struct answer *answer)
{
    char source[PATH_MAX], program[PATH_MAX];
    const char *const *argv =
        ARGV(model->compiler, model->define, "-o", TEXT_FORMAT(program, "%s/job", folder),
             TEXT_FORMAT(source, "%s/job.c", folder));

    int r = file_replace(source, (const char *)job_source);
    if (r < 0) {
        answer_clear(answer);
        TEXT_FORMAT(answer->problem, "got no source file: %s", strerror(-r));
        return false;
    }
    /* conda-forge's wrappers name a compiler that conda does not install with them. */
    return run_in(folder, argv, NULL, answer) ||
           (strstr(answer->text, "unable to find the specified compiler") &&
            !getenv(model->compiler_variable) &&
            run_in(folder, argv, TEXT("%s=cc", model->compiler_variable), answer));
}

static bool write_own(const char *name, const char *text)
{
    cleanup(closep) int fd = open(TEXT("/proc/self/%s", name), O_WRONLY | O_CLOEXEC);

    return fd >= 0 && file_write_fd(fd, text, strlen(text)) == 0;
}

static bool leave_network(void)
{
    const char *user = TEXT("%1$u %1$u 1", geteuid()), *group = TEXT("%1$u %1$u 1", getegid());
    struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };

    /* Any user but root needs a user namespace for it, and is the same user in there. */
    if (unshare(CLONE_NEWNET) < 0 &&
        (unshare(CLONE_NEWUSER | CLONE_NEWNET) < 0 || !write_own("uid_map", user) ||
         !write_own("setgroups", "deny") || !write_own("gid_map", group)))
        return false;

    cleanup(closep) int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return fd >= 0 && ioctl(fd, SIOCSIFFLAGS, &loopback) == 0;
}

bool launch_confine(void)
{
    static bool is_confined;
    int status;

    if (is_confined)
        return true;

    /* A child tries first: AppArmor can grant the namespace and then refuse the rest. */
    pid_t pid = fork();
    if (pid == 0)
        _exit(!leave_network());
    is_confined = pid > 0 && TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) == pid && status == 0 &&
                  leave_network();
    return is_confined;
}

bool launch_run(const struct launcher *launcher, const char *folder, const char *setting,
                struct answer *answer)
{
    const char *command = launcher->command;
    char program[PATH_MAX];

    TEXT_FORMAT(program, "%s/job", folder);
    const char *const *const argv[] = {
        [LAUNCHER_OTHER] = ARGV(command, "-n", "2", program),
        [LAUNCHER_OPEN_MPI] = ARGV(command, "--host", "localhost:2", "--oversubscribe", "--bind-to",
                                   "none", "-n", "2", program),
        [LAUNCHER_HYDRA] = ARGV(command, "-hosts", "localhost", "-n", "2", program),
    };
    return run_in(folder, argv[launcher->family], setting, answer);
}
