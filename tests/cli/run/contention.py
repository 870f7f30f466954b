"""Jobs of mixed sizes on the eight cards of ./m, held to a model of the queue after each event.

Usage: contention.py SEED PREFIX, where PREFIX makes a command another user's.
"""
import os
import random
import select
import signal
import subprocess
import sys

JOBS = 200
CARD_GB = 24
CARDS = [f"pci-0000:{n + 1:02x}:00.0" for n in range(8)]
SELECTORS = [("rocm", CARDS)] * 3 + [("index<4", CARDS[:4]), ("index>=4", CARDS[4:])]

dice = random.Random(int(sys.argv[1]))
waiting, running = [], []
events = {"started": 0, "killed": 0, "stopped": 0}


class Job:
    def __init__(self):
        selector, self.wants = dice.choice(SELECTORS)
        self.count = dice.choice([1, 1, 1, 1, 2, 2, 4, len(self.wants)])
        self.gb = dice.choice([0, 0, 4, 8, 12, 20])
        self.stopped = False
        self.cards = []
        words = ["./hwprobectl", "--root", "m", "run", "--wait", "--count", str(self.count),
                 *(["--mem", f"{self.gb}G"] if self.gb else []), selector, "--",
                 "sh", "-c", "echo $HWPROBE_DEVICES; read -r _"]
        self.process = subprocess.Popen(dice.choice([[], sys.argv[2].split()]) + words, bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT)

    def line(self):
        assert select.select([self.process.stdout], [], [], 60)[0], f"starved: {vars(self)}"
        return self.process.stdout.readline().decode().strip()

    def has_room(self, card):
        others = [job.gb or CARD_GB for job in running if card in job.cards]
        return sum(others) + (self.gb or CARD_GB) <= CARD_GB

    def end(self, is_killed):
        if is_killed:
            self.process.kill()
        self.process.communicate()


def next_due():
    """The first waiter that has enough of what no earlier one could use, and those cards."""
    promised = set()
    for job in (job for job in waiting if not job.stopped):
        free = {card for card in job.wants if card not in promised and job.has_room(card)}
        if len(free) >= job.count:
            return job, free
        promised.update(job.wants)
    return None, set()


def settle():
    while (due := next_due())[0]:
        job, free = due
        job.cards = job.line().split(",")
        assert len(job.cards) == job.count and set(job.cards) <= free, (vars(job), free)
        waiting.remove(job)
        running.append(job)
        events["started"] += 1
    early = select.select([job.process.stdout for job in waiting], [], [], 0)[0]
    assert not early, f"out of turn: {early[0].readline()}"


def submit():
    job = Job()
    waiting.append(job)
    if next_due()[0] is not job:
        assert "waiting, since" in (line := job.line()), line


def stop(job):
    job.process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, job.process.pid, os.WSTOPPED)
    job.stopped = True
    events["stopped"] += 1


def step(submitted):
    chance = dice.random()
    stopped = [job for job in waiting if job.stopped]
    if submitted < JOBS and (chance < 0.5 or not (running or waiting)) and len(waiting) < 30:
        submit()
        return 1
    if stopped and (chance > 0.96 or not running):
        stopped[0].stopped = False
        stopped[0].process.send_signal(signal.SIGCONT)
    elif waiting and chance > 0.94 and not (job := dice.choice(waiting[:3])).stopped:
        stop(job)
    elif waiting and chance > 0.90:
        waiting.pop(dice.randrange(len(waiting))).end(is_killed=True)
        events["killed"] += 1
    elif running and chance > 0.87:
        running[0].process.send_signal(signal.SIGSTOP)
    elif running:
        job = running.pop(dice.randrange(len(running)))
        job.process.send_signal(signal.SIGCONT)
        job.end(is_killed=dice.random() < 0.3)
    return 0


submitted = 0
while submitted < JOBS or waiting or running:
    submitted += step(submitted)
    settle()
assert events["started"] + events["killed"] == JOBS and events["stopped"] and events["killed"]
print(JOBS, "jobs:", events)
