"""Made by scripts/update-python-types from the C sources. Do not edit."""
from __future__ import annotations

from typing import Literal, TypedDict

Action = Literal["none", "restart_job", "reset", "reboot", "service"]
Api = Literal["cuda", "drm", "rocm", "musa", "maca", "dxg", "directml", "accel", "xpu", "cann",
              "neuron", "tpu", "tenstorrent", "cnrt", "veos", "scif", "axcl", "hailort", "edgetpu",
              "rknn", "fastrpc", "kbase", "kgsl"]
Arch = Literal["x86_64", "aarch64", "arm", "i686", "riscv64", "ppc64", "s390x", "loongarch64",
               "unknown"]
Backend = Literal["rocm", "openvino", "sycl", "cuda", "cpu", "vulkan"]
Cause = Literal["bar_unassigned", "nomodeset", "blacklisted", "module_not_built", "secure_boot",
                "firmware_absent", "iommu_disabled", "driver_too_new", "driver_too_old",
                "wrong_driver", "wrong_flavour", "module_not_installed", "module_not_loaded",
                "driver_in_container", "adapter_failed", "fabric_manager_stopped",
                "target_unsupported", "small_bar", "recovery_mode", "excluded", "fabric_not_ready",
                "compute_prohibited", "no_mig_instance", "off_the_bus", "reset_required",
                "driver_hangs", "driver_gave_up", "wedged"]
CpuFlag = Literal["sse4_2", "avx", "avx2", "fma", "f16c", "avx_vnni", "avx512", "avx512_vnni",
                  "avx512_bf16", "avx512_fp16", "amx_tile", "amx_int8", "amx_bf16", "amx_fp16",
                  "neon", "fp16_arith", "dotprod", "i8mm", "bf16", "sve", "sve2", "sme", "sme2",
                  "rvv", "altivec", "vx", "vxe", "nnpa", "lsx", "lasx"]
Dtype = Literal["fp64", "fp32", "tf32", "fp16", "bf16", "fp8", "fp4", "int8", "int4"]
EventType = Literal["accelerator_changed", "accelerator_added", "accelerator_removed",
                    "cpu_changed", "memory_changed", "class_changed", "thermal_changed", "fault",
                    "fault_cleared", "health_changed", "events_missed", "daemon_stopped",
                    "daemon_started", "profile_changed"]
FindingCode = Literal["program_error", "driver_notice", "device_reset", "memory_corrected",
                      "memory_contained", "link_notice", "fabric_manager_stopped", "probe_notice",
                      "controller_silent", "pcie_replay_rate", "peer_recovery_rate",
                      "memory_error_rate", "pcie_error_rate", "peer_error_rate", "remap_pending",
                      "memory_worn", "pcie_uncorrected", "link_narrow", "peer_link_down",
                      "fabric_limited", "hardware_slowdown", "thermal_slowdown", "power_brake",
                      "power_cable", "engine_timeout", "drain_required", "port_down", "port_slow",
                      "port_flapping", "port_error_rate", "memory_uncorrected", "hardware_error",
                      "remap_failed", "firmware_fault", "peer_link_failed", "switch_failed",
                      "fabric_failed", "fabric_not_ready", "reset_required", "reboot_required",
                      "off_the_bus", "start_failed", "probe_failed", "open_failed", "resume_failed",
                      "wedged", "pcie_fatal", "not_responding", "driver_mismatch", "driver_failed",
                      "recovery_mode", "recurring_fault", "host_memory_uncorrected", "missing",
                      "expectation_unmet"]
Fit = Literal["whole", "busy", "split", "offload", "cpu", "none"]
HardwareClass = Literal["jetson", "cuda_discrete", "cuda_shared", "rocm_discrete", "ai_server",
                        "intel_discrete", "rocm_shared", "npu_phone", "x86_cpu", "arm64_cpu",
                        "other_cpu"]
HealthState = Literal["ok", "degraded", "failed"]
HostOs = Literal["linux", "wsl2", "wsl1"]
JobState = Literal["claimed", "running", "waiting"]
Kind = Literal["gpu_discrete", "gpu_integrated", "gpu_virtual", "npu", "ai_card"]
MemKind = Literal["dedicated", "shared"]
NicKind = Literal["efa", "iwarp", "roce", "infiniband", "slingshot"]
PowerSupply = Literal["ac", "battery"]
Reason = Literal["no_driver", "node_missing", "firmware_missing", "probe_failed", "iommu_off",
                 "passthrough", "not_responding", "version_mismatch", "unavailable", "host_only",
                 "permission_denied", "blocked_by_cgroup", "hidden_by_variable"]
Runtime = Literal["cuda", "rocm", "xpu"]
Severity = Literal["info", "degraded", "failed"]
Source = Literal["file", "snapshot", "local", "daemon"]
ThermalState = Literal["unknown", "nominal", "warm", "hot", "critical"]
Throttle = Literal["power", "thermal", "current", "hardware", "setting"]
TorchDtype = Literal["bfloat16", "float16", "float32"]
Unchecked = Literal["kernel_log", "early_kernel_log", "history", "inhibited", "state",
                    "lost_kernel_log", "expectations", "driver", "no_answer", "daemon", "counters",
                    "vendor_tools"]
Vendor = Literal["nvidia", "amd", "intel", "moore_threads", "metax", "qualcomm", "kunlun", "huawei",
                 "aws", "google", "tenstorrent", "cambricon", "nec", "axera", "hailo", "rockchip",
                 "arm", "broadcom", "vivante", "apple", "unknown"]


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
    throttled: list[Throttle]
    process_count: int
