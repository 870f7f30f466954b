/* The Python module's events, from the real daemon. */
#include "tests/python/python.h"

#define SAY "print(event['type'], event.get('subject'))"

static void start_machine(void)
{
    machine_base();
    daemon_start("hwprobed --root m");
}

static void plug(void)
{
    machine_amd_card("0000:03:00.0");
    call("Rescan");
}

static struct process *listen_with(const char *code)
{
    struct process *reader = start("%s", script(code));

    ck_assert_str_eq(next_line(reader), "ready");
    return reader;
}

TEST(the_documented_loop_outlasts_a_restart)
{
    machine_base();
    bus_start();
    put_example("python.md", 2);

    struct process *reader = start("%s", script(must("cat example.py")));
    await_line(reader, "daemon_stopped");
    daemon_start("hwprobed --root m");
    await_line(reader, "daemon_started");
    plug();
    assert_contains(await_line(reader, "accelerator_added"), "Radeon RX 7900 XTX");
    daemon_stop(SIGTERM);
    await_line(reader, "daemon_stopped");
}

TEST(get_gives_up_and_a_subscription_resumes_after_an_event)
{
    start_machine();
    ck_assert_str_eq(python("events = hwprobe.events()\nprint(events.get(0), events.get(0.01))"),
                     "None None");
    plug();
    machine_unplug("0000:03:00.0");
    call("Rescan");
    ck_assert_str_eq(
        python("def first(events):\n"
               "    return next(e for e in events if e['type'].startswith('accelerator_'))\n"
               "one = first(hwprobe.events(since=0))\n"
               "two = first(hwprobe.events(since=one['seq'], instance=one['instance']))\n"
               "print(one['type'], two['type'], one.keys() - hwprobe.Event.__annotations__)"),
        "accelerator_added accelerator_removed set()");
}

TEST(a_signal_handler_can_end_the_loop)
{
    start_machine();

    struct process *reader =
        listen_with("import signal\nevents = hwprobe.events()\n"
                    "signal.signal(signal.SIGTERM, lambda *_: events.close())\n"
                    "print('ready')\nlist(events)");
    ck_assert_int_eq(finish(reader, SIGTERM), 0);
}

/* The main thread's poll() is not interrupted, as when a signal comes just before that call. */
TEST(a_signal_that_reaches_another_thread_ends_the_loop_too)
{
    start_machine();
    ck_assert_str_eq(python("import signal, threading, time\nevents = hwprobe.events()\n"
                            "signal.signal(signal.SIGTERM, lambda *_: events.close())\n"
                            "def take_signal():\n"
                            "    while not events._wakers:\n        time.sleep(0.001)\n"
                            "    signal.pthread_kill(threading.get_ident(), signal.SIGTERM)\n"
                            "threading.Thread(target=take_signal).start()\n"
                            "print(list(events))"),
                     "[]");
}

TEST(another_thread_can_end_a_loop_that_is_blocked)
{
    start_machine();
    ck_assert_str_eq(
        python("import asyncio, threading, time\n"
               "async def read(events):\n"
               "    return [event async for event in events]\n"
               "for loop in list, lambda events: asyncio.run(read(events)):\n"
               "    events = hwprobe.events()\n"
               "    reader = threading.Thread(target=loop, args=[events], daemon=True)\n"
               "    reader.start()\n"
               "    while not events._wakers:\n        time.sleep(0.001)\n"
               "    events.close()\n"
               "    reader.join(5)\n"
               "    print(reader.is_alive())"),
        "False\nFalse");
}

TEST(asyncio_runs_other_tasks_and_loses_nothing_to_a_cancellation)
{
    start_machine();

    struct process *reader =
        listen_with("import asyncio\n"
                    "async def main():\n"
                    "    async with hwprobe.events() as events:\n"
                    "        task = asyncio.ensure_future(events.__anext__())\n"
                    "        await asyncio.sleep(0)\n"
                    "        task.cancel()\n"
                    "        await asyncio.wait([task])\n"
                    "        asyncio.get_running_loop().call_soon(print, 'ready')\n"
                    "        async for event in events:\n"
                    "            " SAY "\n"
                    "asyncio.run(main())");
    plug();
    await_line(reader, "accelerator_added pci-0000:03:00.0");
    machine_unplug("0000:03:00.0");
    call("Rescan");
    await_line(reader, "accelerator_removed pci-0000:03:00.0");
}

TEST(closing_ends_a_waiting_task_and_a_second_reader_is_refused)
{
    start_machine();
    ck_assert_str_eq(python("import asyncio\n"
                            "async def read(events):\n"
                            "    return [event async for event in events]\n"
                            "async def main():\n"
                            "    events = hwprobe.events()\n"
                            "    tasks = [asyncio.create_task(read(events)) for _ in range(2)]\n"
                            "    await asyncio.sleep(0)\n"
                            "    events.close()\n"
                            "    print(*await asyncio.gather(*tasks, return_exceptions=True))\n"
                            "asyncio.run(main())"),
                     "[] another task is waiting for these events");
}

TEST(a_forked_worker_and_its_parent_both_get_an_event)
{
    start_machine();

    struct process *reader =
        listen_with("events = hwprobe.events()\n"
                    "child = os.fork()\n"
                    "if not child:\n    print('ready')\n"
                    "next(e for e in events if e['type'] == 'accelerator_added')\n"
                    "if child:\n    print('child', os.wait()[1])");
    plug();
    ck_assert_str_eq(next_line(reader), "child 0");
}
