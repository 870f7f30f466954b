"""Prints each place where the answers about these snapshots differ from their declared types."""
import sys
import typing

import hwprobe


def compare(value, declared, place):
    if typing.is_typeddict(declared):
        hints = typing.get_type_hints(declared)
        for key in declared.__required_keys__ - value.keys():
            print(f"{place}.{key} is missing")
        for key, member in value.items():
            if key in hints:
                compare(member, hints[key], f"{place}.{key}")
            else:
                print(f"{place}.{key} is not in python/hwprobe/_records.py")
    elif typing.get_origin(declared) is typing.Literal:
        if value not in typing.get_args(declared):
            print(f"{place} is {value!r}, which is no {declared}")
    elif type(value) is not (typing.get_origin(declared) or declared):
        print(f"{place} is no {declared}")
    elif isinstance(value, list):
        for item in value:
            compare(item, typing.get_args(declared)[0], place)


assert sys.argv[1:]
for root in sys.argv[1:]:
    with hwprobe.Probe(root=root) as probe:
        for question in (probe.profile, probe.advise, probe.readings, probe.health, probe.sensors,
                         probe.jobs, probe.devices):
            compare(question(), typing.get_type_hints(question)["return"], question.__name__)
