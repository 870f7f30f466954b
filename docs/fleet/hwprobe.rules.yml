# Alerts on the metrics of `hwprobectl export prometheus`. List this file under rule_files.
groups:
  - name: hwprobe
    rules:
      # These hold for as long as the finding does, across reboots too. A missing device is one.
      # One fault often has several findings, so each device pages for one of them.
      - alert: HwprobeFailed
        expr: topk without (code, action) (1, hwprobe_finding{severity="failed"})
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.subject }} on {{ $labels.instance }}: {{ $labels.code }}; action: {{ $labels.action }}"

      - alert: HwprobeDegraded
        expr: hwprobe_finding{severity="degraded"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.subject }} on {{ $labels.instance }}: {{ $labels.code }}; action: {{ $labels.action }}"

      # For a device that was unbound or unplugged with no finding, perhaps on purpose, so it ends
      # after a day. One that was never usable, or a host that is down, raises nothing. Nor does one
      # that HwprobeFailed has paged for, also once that is acknowledged.
      - alert: HwprobeAcceleratorLost
        expr: |
          (max_over_time(hwprobe_accelerator_usable[1d]) == 1 unless hwprobe_accelerator_usable == 1)
          and on (job, instance) hwprobe_info
          unless on (job, instance, accelerator) label_replace(
            max_over_time(hwprobe_finding{severity="failed"}[1d]), "accelerator", "$1", "subject", "(.*)")
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.accelerator }} on {{ $labels.instance }} is no longer usable"

      # Faults that last until somebody acts. The reason names the cure.
      - alert: HwprobeAcceleratorFault
        expr: |
          hwprobe_accelerator_reason{reason_code=~"not_responding|version_mismatch"}
          unless on (job, instance, accelerator) label_replace(
            hwprobe_finding{severity="failed"}, "accelerator", "$1", "subject", "(.*)")
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.accelerator }} on {{ $labels.instance }}: {{ $labels.reason }}"

      # By the device's own limits. Going from hot to critical does not restart the clock.
      - alert: HwprobeAcceleratorHot
        expr: |
          max without (sensor, label, state) (
            hwprobe_sensor_state{accelerator!="", state=~"hot|critical"}
          ) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.accelerator }} on {{ $labels.instance }} is hot"

      - alert: HwprobeThermalCritical
        expr: hwprobe_thermal_state{state="critical"} == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} is close to shutting down from heat"

      # node_exporter serves an old file for ever, and the alerts above would stay quiet.
      - alert: HwprobeExportStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?hwprobe\\.prom"} > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "hwprobe-export@prometheus has stopped on {{ $labels.instance }}"

      # The file is gone or cannot be parsed, while node_exporter answers. It ends after a day.
      - alert: HwprobeExportMissing
        expr: |
          max by (job, instance) (max_over_time(hwprobe_info[1d]))
          unless on (job, instance) hwprobe_info
          and on (job, instance) up == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} no longer has hwprobe's metrics"

      - alert: HwprobeUnknown
        expr: hwprobe_health{state="unknown"} == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot be checked; run hwprobectl health there"
