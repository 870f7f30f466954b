"""Forks, as a data loader does, while threads take readings. Usage: forks.py [ROOT]"""
import os
import sys
import threading

import hwprobe

root = sys.argv[1] if sys.argv[1:] else None
shared = hwprobe.Probe(root=root)
stop = threading.Event()
failures = []


def read_both_ways():
    with hwprobe.Probe(root=root) as own:
        assert len(shared.readings()) == len(own.readings()) > 0


def keep_reading():
    try:
        while not stop.is_set():
            read_both_ways()
    except Exception as error:
        failures.append(error)


threads = [threading.Thread(target=keep_reading) for _ in range(2)]
for thread in threads:
    thread.start()
for _ in range(20):
    if (child := os.fork()) == 0:
        read_both_ways()
        shared.close()
        os._exit(0)
    failures += [status] if (status := os.waitpid(child, 0)[1]) else []
stop.set()
for thread in threads:
    thread.join()
print(failures or "done")
