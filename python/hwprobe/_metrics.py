"""Made by scripts/update-python-types from lib/model/metrics.h. Do not edit."""
from __future__ import annotations

from typing import TypedDict


class Metrics(TypedDict, total=False):
    busy_percent: int
    mem_used_bytes: int
    mem_free_bytes: int
    temp_mc: int
    mem_temp_mc: int
    power_mw: int
    power_limit_mw: int
    energy_mj: int
    clock_mhz: int
    mem_clock_mhz: int
    fan_rpm: int
    fan_percent: int
    link_gen: int
    link_width: int
    throttled: list[str]
    process_count: int
