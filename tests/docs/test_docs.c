/* The README and docs/: each command runs as it is printed, and each link leads somewhere. */
#include "tests/support/bus.h"
#include "tests/support/machine.h"
#include "tests/support/nvml.h"

#define RUN_PAGE "$SOURCE/tests/docs/run-page "
#define PAGES "$SOURCE/README.md $SOURCE/NEWS.md $SOURCE/docs/*.md"

/* Copies, because the commands run as a user who may be unable to reach the build. */
static void put_tools(void)
{
    must("mkdir -p bin real && cp $BUILD/hwprobectl $BUILD/hwprobe-worker "
         "$BUILD/tests/libnvidia-ml.so.1 real && "
         "for tool in busctl cat env gzip jq mkdir sh tar taskset; do "
         "ln -s $(command -v $tool) bin; done");
}

/* `command` takes the arguments. Only `top`, which would never end, and `tuner env` get more. */
static void put_hwprobectl(const char *command)
{
    put_program("bin/hwprobectl", format("#!/bin/sh\n"
                                         "case \"$*\" in\n"
                                         "top*) set -- \"$@\" --count 1 ;;\n"
                                         "'tuner env') set -- \"$@\" . ;;\n"
                                         "esac\n"
                                         "export HWPROBE_LIBEXEC_DIR=$PWD/real\n"
                                         "%s \"$@\" && exit\n"
                                         "status=$?\n"
                                         "echo \"hwprobectl $*: exit status $status\" >>failures\n"
                                         "exit $status\n",
                                         command));
}

/* The reader's own programs, and what the examples hand their values to. */
static void put_stand_ins(void)
{
    static const char *const programs[] = { "bin/python", "bin/uv", "bin/mpirun", "server",
                                            "serve",      "train",  "trial" };

    FOREACH (program, programs)
        put_program(*program, "#!/bin/sh\necho \"${0##*/} $*\" >>started\n");
    put_program("bin/viztracer", "#!/bin/sh\necho '{\"traceEvents\": []}' >\"$2\"\n");
    must("sed -n '/^# collective,/,/^```/{/^```/!p}' $SOURCE/docs/tuner.md | tee sm_90.conf "
         ">default.conf");
    put("rules.conf", "allreduce,0,-1,ring,simple,-1,-1,-1\n"
                      "allreduce,0,64K,tree,l1,-1,-1,-1\n"
                      "broadcast,0,-1,tree,simple,-1,-1,-1\n"
                      "allreduce,0,64K,tree,ll,-1,-1,-1\n");
}

/* Two idle RTX 4090s and a Radeon, which the daemon and the commands take for the live machine. */
static void start_workstation(void)
{
    machine_base();
    machine_zone(0, 45000);
    machine_amd_card("0000:03:00.0");
    for (int i = 0; i < 2; i++) {
        const char *bus_id = format("0000:4%d:00.0", i), *gpu = nvml_gpu(i, bus_id);

        machine_nvidia_card(bus_id, i);
        put_in(gpu, "busy", "0");
        put_in(gpu, "used", "0");
    }
    daemon_start(LIVE WITH_NVML "hwprobed");
    put_tools();
    put_stand_ins();
    put_hwprobectl(LIVE "LD_LIBRARY_PATH=$PWD/real NVML_STAND_IN=$PWD/nvml real/hwprobectl");
}

TEST(every_command_of_every_page_runs)
{
    start_workstation();
    /* One of the transcripts in tuner.md is of a refusal. */
    must("status=0; for page in " PAGES "; do case $page in "
         "*/tuner.md) " RUN_PAGE "$page --compare ;; *) " RUN_PAGE "$page ;; "
         "esac || status=1; done; exit $status");

    const char *started = must("cat started");
    assert_contains(started, "python train.py");
    assert_contains(started, "server --dtype bfloat16");
    assert_contains(started, "mpirun -x NCCL_TUNER_PLUGIN");
    assert_contains(started, "uv pip install --torch-backend=cu1");
}

TEST(the_transcripts_of_the_captured_machine_are_what_it_gives)
{
    must("cp -a $SOURCE/snapshots/h200-vm m");
    daemon_start("hwprobed --root m");
    put_tools();
    put_hwprobectl("real/hwprobectl --root m");
    must("sed -n '/^```console/,/^```$/p' $SOURCE/README.md $SOURCE/docs/containers.md >page.md");
    assert_contains(must("cat page.md"), "$ busctl");
    must(RUN_PAGE "page.md --compare");
}

static void assert_page_fails(const char *page, const char *complaint)
{
    put("page.md", page);

    struct result result = run(RUN_PAGE "page.md --compare");
    assert_contains(result.err, complaint);
    ck_assert_int_eq(result.status, 1);
}

TEST(a_page_that_is_wrong_fails)
{
    machine_base();
    put_tools();
    put_hwprobectl("real/hwprobectl --root m");
    put("page.md", "```console\n$ hwprobectl class\nx86_cpu\n```\n```ini\nnonsense\n```\n");
    must(RUN_PAGE "page.md --compare");

    assert_page_fails("```console\n$ hwprobectl class\njetson\n```\n", "> x86_cpu");
    assert_page_fails("Text.\n```sh\nhwprobectl clas\nhwprobectl class\n```\n", "page.md:2: ");
    assert_page_fails("- Text.\n  ```sh\n  hwprobectl clas\n  ```\n", "unknown verb");
    assert_page_fails("```sh\nexport N=$(hwprobectl advise thread)\n```\n", "advise thread: exit");
    assert_page_fails("```sh\nhwprobectl check cuda && echo yes\ntrue\n```\n", "check cuda: exit");
    assert_page_fails("```sh\nwhoami\n```\n", "whoami: command not found");
}

TEST(what_is_left_to_another_test_is_printed_and_that_test_is_there)
{
    ck_assert_str_eq(must("cd $SOURCE; grep -E '^(as-printed|like) ' tests/docs/elsewhere | "
                          "while read -r how file name; do "
                          "grep -qF -- \"$name\" $file || echo \"$file lacks $name\"; done"),
                     "");
    ck_assert_str_eq(must("sed -n 's/^\t//p' $SOURCE/tests/docs/elsewhere | while read -r line; do "
                          "grep -qF -- \"$line\" " PAGES " || echo \"no page has $line\"; done"),
                     "");
}

TEST(the_readme_links_every_page_and_no_link_is_dead)
{
    ck_assert_str_eq(must("cd $SOURCE; for page in docs/*.md; do "
                          "grep -qF \"($page)\" README.md || echo $page; done"),
                     "");
    ck_assert_str_eq(must("for page in " PAGES "; do "
                          "for link in $(grep -oP '\\]\\(\\K[^)#:]+(?=[)#])' $page); do "
                          "[ -e ${page%%/*}/$link ] || echo $page $link; done; done"),
                     "");
}

TEST(the_manual_names_every_promised_tag)
{
    ck_assert_str_eq(must("cd $SOURCE; for tag in $(cat tests/promised/tags); do "
                          "grep -qF -- $tag man/*.scd || echo $tag; done"),
                     "");
}
