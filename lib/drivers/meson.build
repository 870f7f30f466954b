# A row is the NAME of a `const struct driver driver_NAME`; its vendor; and its APIs. Vendors
# and APIs become tags. Where two rows match a device, the first one wins.
driver_rows = [
  ['nvidia', 'nvidia', 'cuda drm'],
  ['tegra', 'nvidia', 'cuda'],
  ['amd', 'amd', 'rocm drm'],
  ['intel', 'intel', 'drm'],
  ['intel_max', 'intel', 'drm'],
  ['moore_threads', 'moore_threads', 'drm musa'],
  ['metax', 'metax', 'maca'],
  ['dxg', '', 'dxg directml'],
  ['amd_npu', 'amd', 'accel'],
  ['intel_npu', 'intel', 'accel'],
  ['gaudi', 'intel', 'accel'],
  ['qaic', 'qualcomm', 'accel'],
  ['kunlun', 'kunlun', 'xpu'],
  ['ascend', 'huawei', 'cann'],
  ['neuron', 'aws', 'neuron'],
  ['tpu', 'google', 'tpu'],
  ['tenstorrent', 'tenstorrent', 'tenstorrent'],
  ['cambricon', 'cambricon', 'cnrt'],
  ['nec', 'nec', 'veos'],
  ['xeon_phi', 'intel', 'scif'],
  ['axera', 'axera', 'axcl'],
  ['hailo8', 'hailo', 'hailort'],
  ['hailo10', 'hailo', 'hailort'],
  ['coral', 'google', 'edgetpu'],
  ['coral_usb', 'google', 'edgetpu'],
  ['rknpu', 'rockchip', 'rknn'],
  ['rocket', 'rockchip', 'accel'],
  ['ethos', 'arm', 'accel'],
  ['fastrpc', 'qualcomm', 'fastrpc'],
  ['mali_csf', 'arm', 'drm kbase'],
  ['mali', 'arm', 'drm kbase'],
  ['adreno', 'qualcomm', 'drm kgsl'],
  ['v3d', 'broadcom', 'drm'],
  ['vivante', 'vivante', 'drm'],
  ['agx', 'apple', 'drm'],
  ['rdma', '', ''],
  ['unknown', '', 'accel'],
]

driver_sources = files(
  'agx.c',
  'amd/amd.c',
  'amd/health.c',
  'amd/kfd.c',
  'amd/models.c',
  'amd/npu.c',
  'amd/sample.c',
  'arm/ethos.c',
  'arm/mali.c',
  'arm/mali_csf.c',
  'ascend.c',
  'axera.c',
  'cambricon.c',
  'google/coral.c',
  'google/coral_usb.c',
  'google/tpu.c',
  'hailo/hailo10.c',
  'hailo/hailo8.c',
  'intel/gaudi.c',
  'intel/intel.c',
  'intel/npu.c',
  'intel/sample.c',
  'intel/xeon_phi.c',
  'kunlun/kunlun.c',
  'kunlun/smi.c',
  'metax.c',
  'moore_threads.c',
  'nec.c',
  'neuron.c',
  'nvidia/health.c',
  'nvidia/install.c',
  'nvidia/nvidia.c',
  'nvidia/tegra.c',
  'qualcomm/adreno.c',
  'qualcomm/fastrpc.c',
  'qualcomm/qaic.c',
  'rdma.c',
  'rockchip/rknpu.c',
  'rockchip/rocket.c',
  'tenstorrent.c',
  'unknown.c',
  'v3d.c',
  'vivante.c',
  'wsl/dxg.c',
  'wsl/windows.c',
  'wsl/windows_query.c',
)

# hwprobe-klog links these, and nothing else of the drivers.
log_sources += files('log.c', 'amd/log.c', 'intel/log.c', 'nvidia/log.c')

driver_list = []
vendor_names = []
api_names = []
foreach row : driver_rows
  driver_list += 'X(@0@)'.format(row[0])
  vendor_names += row[1] == '' or vendor_names.contains(row[1]) ? [] : row[1]
  foreach api : row[2].split()
    api_names += api_names.contains(api) ? [] : api
  endforeach
endforeach

configure_file(output: 'table.h', configuration: {'DRIVERS(X)': ' '.join(driver_list)})
driver_names = {
  'VENDOR_NAMES': '"@0@"'.format(' '.join(vendor_names)),
  'API_NAMES': '"@0@"'.format(' '.join(api_names)),
}
