/*
 * The closed sets of names in a profile, as space-separated words. They make up KnownTags, which
 * is how a misspelt condition is told from a false one. Names are only ever added.
 */
#pragma once

/* VENDOR_NAMES and API_NAMES, from the table of drivers. */
#include "model/driver_names.h"

#define CLASS_NAMES                                                                                \
    "jetson cuda_discrete cuda_shared rocm_discrete ai_server intel_discrete rocm_shared "         \
    "npu_phone x86_cpu arm64_cpu other_cpu"

#define ARCH_NAMES "x86_64 aarch64 arm i686 riscv64 ppc64 s390x loongarch64 unknown"

#define KIND_NAMES "gpu_discrete gpu_integrated gpu_virtual npu ai_card"

#define HOST_OS_NAMES "linux wsl2 wsl1"

#define CPU_FLAG_NAMES                                                                             \
    "sse4_2 avx avx2 fma f16c avx_vnni avx512 avx512_vnni avx512_bf16 avx512_fp16 amx_tile "       \
    "amx_int8 amx_bf16 amx_fp16 neon fp16_arith dotprod i8mm bf16 sve sve2 sme sme2 rvv altivec "  \
    "vx vxe nnpa lsx lasx"

#define FEATURE_TAG_NAMES                                                                          \
    "gpu npu ai_card dtype_bf16 dtype_fp16 dtype_fp8 on_ac on_battery healthy rdma"

/* `ai_card:VENDOR` and `npu:VENDOR` come on top of these. */
#define MAIN_DEVICE_NAMES                                                                          \
    "none cuda_unified cuda_discrete cuda_shared rocm_discrete intel_discrete rocm_shared"

#define THERMAL_STATE_NAMES "unknown nominal warm hot critical"

#define BUS_NAME "org.hwprobe.Probe1"
#define BUS_PATH "/org/hwprobe/Probe1"
#define BUS_INTERFACE "org.hwprobe.Probe1"

#define BUS_DEVICES_PATH BUS_PATH "/devices"
#define BUS_DEVICE_INTERFACE "org.hwprobe.Device1"
