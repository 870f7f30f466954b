"""The keys of each answer, for type checkers. A private base has those that are always there.

They are described in org.hwprobe.Probe1(5), hwprobectl-readings(1) and hwprobectl-advise(1).
"""
from __future__ import annotations

from typing import TypedDict

from ._tables import (Action, Api, Arch, Backend, Cause, CpuFlag, Dtype, EventType, FindingCode,
                      Fit, HardwareClass, HealthState, HostOs, JobState, Kind, MemKind, Metrics,
                      NicKind, PowerSupply, Reason, Severity, ThermalState, TorchDtype, Unchecked,
                      Vendor)


class Cluster(TypedDict):
    cpus: list[int]
    max_khz: int


class _Cache(TypedDict):
    cluster: int
    level: int
    size_bytes: int
    type: str


class Cache(_Cache, total=False):
    shared_by: int


class _NumaNode(TypedDict):
    cpus: list[int]
    node: int


class NumaNode(_NumaNode, total=False):
    mem_bytes: int


class _Finding(TypedDict):
    code: FindingCode
    severity: Severity
    subject: str
    message: str
    action: Action
    since_usec: int
    count: int


class Finding(_Finding, total=False):
    hint: str
    uuid: str
    serial: str
    slot: str
    cleared_usec: int
    cleared_by: str


class _AcceleratorInstance(TypedDict):
    id: str
    index: int
    mem_bytes: int


class AcceleratorInstance(_AcceleratorInstance, total=False):
    compute_units: int
    gpu_instance: int
    hidden_by: str
    nodes: list[str]
    uuid: str


class _Accelerator(TypedDict):
    id: str
    kind: Kind
    name: str
    source: str
    usable: bool
    vendor: Vendor


class Accelerator(_Accelerator, total=False):
    apis: list[Api]
    asleep: bool
    boot_display: bool
    bus_id: str
    cause: Cause
    compute_units: int
    data_center: bool
    driver: str
    driver_version: str
    dtypes: list[Dtype]
    exclusive: bool
    firmware: str
    gtt_bytes: int
    hint: str
    index: int
    instances: list[AcceleratorInstance]
    local_cpus: list[int]
    mem_bytes: int
    mem_kind: MemKind
    mig_enabled: bool
    mig_instances: int
    nodes: list[str]
    numa_node: int
    partition_mem_bytes: int
    pci_id: str
    pci_path: str
    pcie_gen: int
    pcie_lanes: int
    pcie_width: int
    peers: list[str]
    peer_links: dict[str, int]
    nearest_nics: list[str]
    power_cap_mw: int
    reason: str
    reason_code: Reason
    removable: bool
    route: str
    runtime_version: str
    silent: bool
    target: str
    uuid: str
    vram_bytes: int
    health: HealthState
    findings: list[Finding]


class RuntimeDevice(Accelerator, total=False):
    instance_id: str
    order_is_guess: bool


class _Port(TypedDict):
    number: int


class Port(_Port, total=False):
    state: str
    rate_mbps: int


class _Nic(TypedDict):
    id: str
    name: str
    kind: NicKind
    for_jobs: bool
    ports: list[Port]


class Nic(_Nic, total=False):
    silent: bool
    board_id: str
    bus_id: str
    driver: str
    firmware: str
    local_cpus: list[int]
    numa_node: int
    pci_id: str
    pci_path: str
    pcie_gen: int
    pcie_lanes: int
    pcie_width: int
    health: HealthState
    findings: list[Finding]


class _Profile(TypedDict):
    accelerator: str
    accelerators: list[Accelerator]
    arch: Arch
    big_cpus: list[int]
    board: str
    chassis: str
    clusters: list[Cluster]
    cpu_flags: list[CpuFlag]
    cpu_flags_common: list[CpuFlag]
    cpu_model: str
    gpu_capability: list[int]
    gpu_mem_bytes: int
    gpu_name: str
    gpu_sm_count: int
    hardware_class: HardwareClass
    host_os: HostOs
    n_logical: int
    n_packages: int
    n_physical: int
    numa_cpu_nodes: list[int]
    numa_nodes: int
    ram_available_bytes: int
    ram_total_bytes: int
    schema_version: int
    source: str
    supports_bf16: bool
    supports_fp16: bool
    tag_definitions: list[str]
    tags: list[str]
    thermal_state: ThermalState
    thermal_zones: int


class Profile(_Profile, total=False):
    allowed_cores: int
    allowed_ram_bytes: int
    bios_version: str
    kernel_version: str
    n_dimms: int
    caches: list[Cache]
    config_errors: list[str]
    held_tags: list[str]
    nics: list[Nic]
    numa: list[NumaNode]
    npu_hint: str
    power_supply: PowerSupply
    health: HealthState
    findings: list[Finding]
    unchecked: list[Unchecked]


class _Sensor(TypedDict):
    id: str
    label: str
    state: ThermalState


class Sensor(_Sensor, total=False):
    accelerator: str
    asleep: bool
    assumed_hot_mc: int
    critical_mc: int
    hot_mc: int
    power_mw: int
    temp_mc: int
    throttling: bool


class Health(TypedDict):
    health: HealthState
    findings: list[Finding]
    unchecked: list[Unchecked]


class _Event(TypedDict):
    type: EventType
    message: str


class Event(_Event, total=False):
    subject: str
    old: str
    new: str
    seq: int
    instance: str
    realtime_usec: int
    monotonic_usec: int
    severity: Severity
    action: Action


class Instance(TypedDict):
    index: int
    mem_bytes: int
    mem_used_bytes: int
    mem_free_bytes: int


class _ProcessInstance(TypedDict):
    index: int


class ProcessInstance(_ProcessInstance, total=False):
    mem_bytes: int


class _Process(TypedDict):
    pid: int


class Process(_Process, total=False):
    user: str
    compute: bool
    instances: list[ProcessInstance]
    command: str
    unit: str
    container: str
    mem_bytes: int
    busy_percent: int


class _Reading(TypedDict):
    id: str


class Reading(_Reading, Metrics, total=False):
    instances: list[Instance]
    counters: dict[str, int]
    asleep: bool
    resting: bool
    silent: bool
    lost: bool
    claimed: bool
    processes: list[Process]
    processes_hidden: bool


class _Job(TypedDict):
    state: JobState
    devices: list[str]


class Job(_Job, total=False):
    pid: int
    user: str
    command: str
    command_line: str
    unit: str
    container: str
    count: int
    mem_bytes: int
    claimed_bytes: int
    busy_percent: int
    since_usec: int
    cpu_usec: int
    ram_bytes: int
    stopped: bool
    unowned: bool


class _Advice(TypedDict):
    device: str
    device_why: str
    dtype: TorchDtype
    dtype_why: str
    threads: int
    threads_why: str
    cpus: list[int]
    cpus_why: str
    env: list[str]
    env_why: str


class Advice(_Advice, total=False):
    fit: Fit
    fit_why: str
    device_ids: list[str]
    device_id: str
    api: Api
    backend: Backend
    backend_why: str
    torch_wheel: str
    torch_wheel_why: str
    cuda_max: str
    cuda_max_why: str
    hint: str
    memory_bytes: int
    memory_why: str
    memory_free_bytes: int
    memory_free_why: str
    ram_bytes: int
    ram_why: str
