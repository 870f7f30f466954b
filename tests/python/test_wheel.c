/* The wheel, built from a git URL and used where there is no checkout. */
#include "tests/python/python.h"
#include "tests/support/nvml.h"

#define PIP "/usr/bin/python3 -m pip --isolated --disable-pip-version-check --no-cache-dir "
#define OFFLINE " --no-index --no-deps "
#define INSTALLED "/usr/bin/python3 -s -W error "

/* From the files as they are now, which need not be committed or in a repository at all. */
static void build_and_install(void)
{
    must("mkdir source && cd $SOURCE && cp -r LICENSE meson.build meson_options.txt pyproject.toml "
         "cli docs lib python worker $OLDPWD/source");
    must("cd source && export GIT_CONFIG_GLOBAL=/dev/null && git init -q && git add . && "
         "git -c user.name=Test -c user.email=test@example.org commit -qm Test");

    struct result built = run(PIP "wheel" OFFLINE "--no-build-isolation git+file://$PWD/source");
    ck_assert_msg(built.status == 0, "%s", built.err + MAX(strlen(built.err), 1500) - 1500);
    must(PIP "install" OFFLINE "--target site hwprobe-*-py3-none-linux_*.whl && rm -rf source");
    setenv("PYTHONPATH", format("%s/site", must("pwd")), true);
}

/* One test, since the build takes a while. */
TEST(the_wheel_works_alone_and_with_a_daemon)
{
    skip_unless_asked("all");
    build_and_install();
    ck_assert_str_eq(
        must("cd site && LC_ALL=C ls bin && ls hwprobe | grep -v '^[_L]'"),
        "hwprobe-cuda\nhwprobe-worker\nhwprobectl\nhwprobe-worker\nlibhwprobe.so\npy.typed");
    ck_assert_str_eq(must(INSTALLED "-c 'import hwprobe; print(hwprobe.__version__)'"),
                     must("ls site | sed -n 's/hwprobe-\\(.*\\).dist-info/\\1/p'"));
    ck_assert_str_eq(
        must("objdump -p site/bin/* site/hwprobe/libhwprobe.so site/hwprobe/hwprobe-worker | "
             "awk '/NEEDED/ && !/ld-linux|libdl|libpthread/ { print $2 }' | sort -u"),
        "libc.so.6");

    /* Only hwprobe-worker can have asked NVML. */
    machine_base();
    machine_nvidia_card("0000:01:00.0", 0);
    put_in(nvml_gpu(0, "0000:01:00.0"), "power", "70000");
    put("alone.py", "import hwprobe\np = hwprobe.Probe()\n"
                    "print(p.profile()['accelerators'][0]['target'], p.source,\n"
                    "      p.readings()[0]['power_mw'])\n");
    ck_assert_str_eq(must(LIVE WITH_NVML INSTALLED "alone.py"), "sm_89 local 70000");
    ck_assert_str_eq(must(LIVE WITH_NVML "site/bin/hwprobectl get gpu_capability --json=short"),
                     "[8,9]");

    daemon_start("hwprobed --root m");
    put("served.py", "import hwprobe\np = hwprobe.Probe()\nevents = p.events()\np.profile()\n"
                     "print(p.source)\nprint(next(events)['type'])\n");

    struct process *reader = start(INSTALLED "-u served.py");
    ck_assert_str_eq(next_line(reader), "daemon");
    daemon_stop(SIGTERM);
    ck_assert_str_eq(next_line(reader), "daemon_stopped");
}
