"""Made-up machines of any size, for the benchmark."""
from pathlib import Path

FLAGS = " ".join(["fpu", "avx2", "avx512f", "fma"] + [f"flag{i}" for i in range(180)])


def write(folder: Path, files: dict[str, object]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")


def link(path: Path, target: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def add_pci(root: Path, bus_id: str, ids: str, pci_class: str, driver: str) -> Path:
    """Its links are relative, so that they also hold where the tree is not the root."""
    card = root / "sys/devices/pci0000:00" / bus_id
    write(card, {"vendor": f"0x{ids[:4]}", "device": f"0x{ids[5:]}", "class": f"0x{pci_class}"})
    (root / "sys/bus/pci/drivers" / driver).mkdir(parents=True, exist_ok=True)
    link(card / "driver", f"../../../bus/pci/drivers/{driver}")
    link(root / "sys/bus/pci/devices" / bus_id, f"../../../devices/pci0000:00/{bus_id}")
    return card


def add_cpus(root: Path, count: int) -> None:
    write(root, {
        "proc/meminfo": "MemTotal: 16000000 kB",
        "proc/cpuinfo": "\n".join(
            f"processor\t: {i}\nmodel name\t: Bench\nflags\t\t: {FLAGS}\n" for i in range(count)),
        "sys/devices/system/cpu/online": f"0-{count - 1}",
    })
    for i in range(count):
        write(root / f"sys/devices/system/cpu/cpu{i}", {
            "topology/thread_siblings_list": f"{i & ~1}-{i | 1}",
            "topology/physical_package_id": i // 200,
            "cpufreq/cpuinfo_max_freq": 3000000,
        })


def add_gpus(root: Path, count: int) -> None:
    write(root, {"dev/kfd": ""})
    for i in range(count):
        bus_id, node = f"{i // 250:04x}:{i % 250 + 1:02x}:00.0", f"renderD{128 + i}"
        write(add_pci(root, bus_id, "1002:74a1", "120000", "amdgpu"),
              {"mem_info_vram_total": 192 << 30, f"drm/{node}/dev": f"226:{128 + i}"})
        write(root, {
            f"dev/dri/{node}": "",
            f"sys/class/kfd/kfd/topology/nodes/{i}/properties":
                f"simd_count 1216\nsimd_per_cu 4\ngfx_target_version 90402\n"
                f"domain {i // 250}\nlocation_id {(i % 250 + 1) << 8}",
        })
        link(root / "sys/class/drm" / node, f"../../devices/pci0000:00/{bus_id}/drm/{node}")


def add_nics(root: Path, count: int) -> None:
    for i in range(count):
        bus_id, place = f"0100:{i + 1:02x}:00.0", f"infiniband/mlx5_{i}"
        card = add_pci(root, bus_id, "15b3:1021", "020700", "mlx5_core")
        write(card / place, {
            "node_type": "1: CA", "fw_ver": "28.41.1000", "ports/1/link_layer": "InfiniBand",
            "ports/1/state": "4: ACTIVE", "ports/1/rate": "400 Gb/sec (4X NDR)",
            "ports/1/counters/link_downed": 0, "ports/1/counters/symbol_error": 0,
        })
        link(card / place / "device", "../..")
        link(root / "sys/class" / place, f"../../devices/pci0000:00/{bus_id}/{place}")


def add_zones(root: Path, count: int) -> None:
    for i in range(count):
        write(root / f"sys/class/thermal/thermal_zone{i}", {
            "type": "acpitz", "temp": 40000,
            "trip_point_0_type": "critical", "trip_point_0_temp": 105000,
            "trip_point_1_type": "passive", "trip_point_1_temp": 80000,
        })


def add_log(root: Path, count: int) -> None:
    """Corrected errors of the first card, among lines that are about something else."""
    lines = ["amdgpu 0000:01:00.0: amdgpu: 1 correctable hardware errors detected in umc block",
             "usb 1-1: new high-speed USB device number 2 using xhci_hcd"]
    write(root, {"dev/kmsg": "\n".join(f"3,{i},{i * 1000},-;{lines[i % 2]}" for i in range(count))})


def add_processes(root: Path, count: int) -> None:
    """Each has the first card open."""
    for pid in range(100, 100 + count):
        write(root / f"proc/{pid}", {
            "comm": "job", "cgroup": "0::/system.slice/job.service",
            "fdinfo/3": f"drm-driver:\tamdgpu\ndrm-pdev:\t0000:01:00.0\ndrm-client-id:\t{pid}\n"
                        "drm-memory-vram:\t1024 KiB\ndrm-engine-gfx:\t1000 ns",
        })
        link(root / f"proc/{pid}/fd/3", "/dev/dri/renderD128")


def make(root: Path, cpus: int = 16, gpus: int = 0, zones: int = 0, nics: int = 0) -> str:
    add_cpus(root, cpus)
    add_gpus(root, gpus)
    add_zones(root, zones)
    add_nics(root, nics)
    # What `measure hotplug` plugs in.
    write(root, {"card/class": "0x0b4000", "card/vendor": "0x1e60"})
    (root / "sys/bus/pci/devices").mkdir(parents=True, exist_ok=True)
    return str(root)
