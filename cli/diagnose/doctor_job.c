/* OpenSHMEM and MPI: judges what a job of two processes said, and how it ended. */
#include <signal.h>

#include "cli/diagnose/doctor.h"
#include "cli/diagnose/launch.h"

#define FINALIZE_CURE "OMPI_MCA_osc=^rdma"

static const struct model openshmem = {
    "OpenSHMEM", { "oshrun" }, "oshcc", "-DUSE_SHMEM", "OSHMEM_CC",
};
static const struct model mpi = {
    "MPI", { "mpirun", "mpiexec" }, "mpicc", "-DUSE_MPI", "OMPI_CC",
};

/* What job.c.in prints, in any order, when all is well. */
static const char *const expected_lines[] = {
    "Hello from PE 0 of 2",
    "Hello from PE 1 of 2",
    "PE 0 received value 101 from PE 1",
    "PE 1 received value 100 from PE 0",
    "PE 0 counted 200 hits",
    "PE 1 counted 200 hits",
};

/* What launchers and libraries say, and what to do about it. */
static const char *const known_errors[][2] = {
    { "plm_rsh_agent", "Open MPI wants an ssh client even for a local job. Install one, or export "
                       "OMPI_MCA_plm=isolated." },
    { "error while loading shared libraries",
      "Add the folder of the library to LD_LIBRARY_PATH, or run: sudo ldconfig" },
    { "No space left on device", "Make room in /dev/shm and TMPDIR. A container needs a larger "
                                 "--shm-size." },
    { "Permission denied", "If TMPDIR is mounted noexec, set it to a folder that is not." },
};

struct mpi_job {
    struct doctor *doctor;
    const struct model *model;
    struct launcher launcher;
    const char *folder;
};

static const char *find_missing_line(const char *output)
{
    FOREACH (line, expected_lines)
        if (!strstr(output, TEXT("%s\n", *line)))
            return *line;
    return NULL;
}

static void fail(struct mpi_job *job, const char *message, const char *cure, const char *output)
{
    FIND(job->doctor, RESULT_FAIL, message, cure, job->launcher.command, output);
}

/* A library that cannot reach its launcher takes itself for a job of one. */
static bool is_mismatch(const char *output)
{
    return strstr(output, "Hello from PE 0 of 1\n");
}

static void explain_mismatch(struct mpi_job *job, const struct answer *answer)
{
    char library[96] = "";

    text_field(answer->text, "Library", ':', library, sizeof library);
    /* Open MPI's OpenSHMEM gives only its web site as its name. */
    library[startswith(library, "http") ? 0 : strcspn(library, ",")] = '\0';
    fail(job,
         TEXT("%s does not belong to the library that %s links%s: the two processes did not "
              "find each other.",
              job->launcher.command, job->model->compiler, *library ? TEXT(" (%s)", library) : ""),
         TEXT("Take both from one installation. See which come first with: which -a %s %s",
              job->launcher.command, job->model->compiler),
         NULL);
}

static bool is_finalize_crash(const struct mpi_job *job, const struct answer *answer)
{
    return job->model == &openshmem && job->launcher.family == LAUNCHER_OPEN_MPI &&
           startswith(job->launcher.version, "4.") && answer->status == 128 + SIGSEGV &&
           !find_missing_line(answer->text);
}

static void explain_finalize_crash(struct mpi_job *job)
{
    cleanup(answer_clear) struct answer again = { 0 };

    outside_progress("Trying the cure");
    bool cured = launch_run(&job->launcher, job->folder, FINALIZE_CURE, &again) &&
                 !find_missing_line(again.text);
    fail(job,
         TEXT("The values were right, but the job then crashed in shmem_finalize, a known fault "
              "of Open MPI %s.",
              job->launcher.version),
         cured ? "Run: export " FINALIZE_CURE " (with that, the job passed here). Or move to Open "
                 "MPI 5."
               : "Move to Open MPI 5. The usual cure, " FINALIZE_CURE ", did not help here.",
         NULL);
}

static void explain_failure(struct mpi_job *job, const struct answer *answer)
{
    const char *missing = find_missing_line(answer->text), *command = job->launcher.command;
    const char *cure = TEXT("Check the OMPI_*, PMIX_* and UCX_* variables, and that %s and %s come "
                            "from one installation. --json has more of the output.",
                            command, job->model->compiler);

    FOREACH (known, known_errors)
        if (strstr(answer->text, (*known)[0]))
            cure = (*known)[1];
    fail(job,
         TEXT("%s -n 2 %s%s.", command, *answer->problem ? answer->problem : "exited with status 0",
              missing ? TEXT(", and the job never said \"%s\"", missing)
                      : ", although the values were right"),
         cure, answer->text);
}

static void run_job(struct mpi_job *job)
{
    cleanup(answer_clear) struct answer answer = { 0 };

    outside_progress(TEXT("Running two %s processes", job->model->name));
    if (launch_run(&job->launcher, job->folder, NULL, &answer) && !find_missing_line(answer.text))
        FIND(job->doctor, RESULT_PASS,
             "Two processes said hello, exchanged values and made 100 round trips.", NULL,
             job->launcher.command);
    else if (is_mismatch(answer.text))
        explain_mismatch(job, &answer);
    else if (is_finalize_crash(job, &answer))
        explain_finalize_crash(job);
    else
        explain_failure(job, &answer);
}

static bool check_launcher(struct mpi_job *job)
{
    cleanup(answer_clear) struct answer answer = { 0 };
    struct launcher *launcher = &job->launcher;

    bool found = launch_find(job->model, launcher, &answer);
    const char *name = launcher->command, *version = launcher->version;
    bool is_open_mpi = launcher->family == LAUNCHER_OPEN_MPI;

    if (answer.code == -ENOENT)
        FIND(job->doctor, RESULT_SKIP, TEXT("There is no %s in PATH.", job->model->launchers[0]));
    else if (!found)
        fail(job, TEXT("%s --version %s.", name, answer.problem),
             TEXT("Install %s again.", job->model->name), answer.text);
    else if (!*version)
        FIND(job->doctor, RESULT_WARN, TEXT("%s --version gave no version.", name),
             "If the job fails too, see which launcher comes first in PATH.", name, answer.text);
    else if (job->model == &openshmem && is_open_mpi && strverscmp(version, "5") < 0)
        FIND(job->doctor, RESULT_WARN, TEXT("%s is from Open MPI %s, below 5.0.", name, version),
             "Move to Open MPI 5.0 or later, which ROCm's OpenSHMEM check asks for.", name);
    else
        FIND(job->doctor, RESULT_PASS,
             TEXT("%s is %s %s.", name, is_open_mpi ? "from Open MPI" : "version", version), NULL,
             name);
    return found;
}

static bool build_job(struct mpi_job *job)
{
    cleanup(answer_clear) struct answer answer = { 0 };
    const char *compiler = job->model->compiler;
    const char *cure = "Install a C compiler and the library's development package (Debian: gcc "
                       "libopenmpi-dev).";

    job->folder = outside_scratch();
    if (!job->folder) {
        fail(job, TEXT("There is no folder to build in: %m."),
             "Set TMPDIR to a folder that you may write to.", NULL);
        return false;
    }
    outside_progress(TEXT("Building with %s", compiler));
    if (launch_build(job->model, job->folder, &answer))
        return true;

    /* A machine that only runs jobs has no need to build them. */
    if (answer.code == -ENOENT || strstr(answer.text ?: "", "find the specified compiler") ||
        strstr(answer.text ?: "", "wrapper-data.txt"))
        FIND(job->doctor, RESULT_SKIP, TEXT("There is no working %s to build the job.", compiler),
             cure, job->launcher.command);
    else
        fail(job, TEXT("%s %s.", compiler, answer.problem), cure, answer.text);
    return false;
}

static bool may_run(struct mpi_job *job)
{
    struct doctor *doctor = job->doctor;

    if (launch_confine() || strv_contains(&doctor->cli->arguments, doctor->check))
        return true;
    FIND(doctor, RESULT_SKIP,
         TEXT("No job was run: the kernel refuses a network namespace, so %s would listen on every "
              "interface.",
              job->launcher.command),
         TEXT("If that is safe here, run: hwprobectl doctor %s", doctor->check),
         job->launcher.command);
    return false;
}

static void check_model(struct doctor *doctor, const struct model *model)
{
    struct mpi_job job = { doctor, model };

    if (check_launcher(&job) && may_run(&job) && build_job(&job))
        run_job(&job);
}

void check_openshmem(struct doctor *doctor)
{
    check_model(doctor, &openshmem);
}

void check_mpi(struct doctor *doctor)
{
    check_model(doctor, &mpi);
}
