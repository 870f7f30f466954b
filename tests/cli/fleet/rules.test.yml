# For promtool test rules. One sample a minute.
rule_files:
  - ../../../docs/fleet/hwprobe.rules.yml

tests:
  - name: lost
    interval: 1m
    input_series:
      - series: 'hwprobe_info{instance="a"}'
        values: 1x30
      - series: 'hwprobe_accelerator_usable{instance="a", accelerator="fine"}'
        values: 1x30
      - series: 'hwprobe_accelerator_usable{instance="a", accelerator="never"}'
        values: 0x30
      - series: 'hwprobe_accelerator_usable{instance="a", accelerator="blink"}'
        values: 1x4 0 1x24
      - series: 'hwprobe_accelerator_usable{instance="a", accelerator="broken"}'
        values: 1x4 0x10 1x14
      - series: 'hwprobe_accelerator_usable{instance="a", accelerator="gone"}'
        values: 1x4 stale
      - series: 'hwprobe_info{instance="down"}'
        values: 1x4 stale
      - series: 'hwprobe_accelerator_usable{instance="down", accelerator="fine"}'
        values: 1x4 stale
    alert_rule_test:
      - {eval_time: 6m, alertname: HwprobeAcceleratorLost, exp_alerts: []}
      - eval_time: 8m
        alertname: HwprobeAcceleratorLost
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, accelerator: broken}
            exp_annotations: {summary: broken on a is no longer usable}
          - exp_labels: {severity: critical, instance: a, accelerator: gone}
            exp_annotations: {summary: gone on a is no longer usable}
      - eval_time: 25m
        alertname: HwprobeAcceleratorLost
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, accelerator: gone}
            exp_annotations: {summary: gone on a is no longer usable}

  - name: findings last as long as the fault
    interval: 5m
    input_series:
      - series: 'hwprobe_finding{instance="a", subject="x", code="missing", severity="failed", action="service"}'
        values: 1x600 stale
      - series: 'hwprobe_finding{instance="a", subject="y", code="link_narrow", severity="degraded", action="service"}'
        values: 1x600 stale
      - series: 'hwprobe_finding{instance="a", subject="z", code="program_error", severity="info", action="restart_job"}'
        values: 1x700
    alert_rule_test:
      - eval_time: 49h
        alertname: HwprobeFailed
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, subject: x, code: missing, action: service}
            exp_annotations: {summary: "x on a: missing; action: service"}
      - eval_time: 49h
        alertname: HwprobeDegraded
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, subject: y, code: link_narrow, action: service}
            exp_annotations: {summary: "y on a: link_narrow; action: service"}
      - {eval_time: 51h, alertname: HwprobeFailed, exp_alerts: []}
      - {eval_time: 51h, alertname: HwprobeDegraded, exp_alerts: []}

  - name: fault
    interval: 1m
    input_series:
      - series: 'hwprobe_accelerator_reason{instance="a", accelerator="x", reason_code="version_mismatch", reason="Reboot."}'
        values: 1x15
      - series: 'hwprobe_accelerator_reason{instance="a", accelerator="y", reason_code="passthrough", reason="A guest has it."}'
        values: 1x15
    alert_rule_test:
      - eval_time: 11m
        alertname: HwprobeAcceleratorFault
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, accelerator: x, reason_code: version_mismatch, reason: Reboot.}
            exp_annotations: {summary: "x on a: Reboot."}

  - name: heat
    interval: 1m
    input_series:
      - series: 'hwprobe_sensor_state{instance="a", sensor="x/edge", accelerator="x", state="hot"}'
        values: 1x2 0x10
      - series: 'hwprobe_sensor_state{instance="a", sensor="x/edge", accelerator="x", state="critical"}'
        values: 0x2 1x10
      - series: 'hwprobe_sensor_state{instance="a", sensor="y/edge", accelerator="y", state="warm"}'
        values: 1x13
      - series: 'hwprobe_sensor_state{instance="a", sensor="cpu", state="hot"}'
        values: 1x13
      - series: 'hwprobe_thermal_state{instance="a", state="critical"}'
        values: 0x2 1x10
    alert_rule_test:
      - {eval_time: 4m, alertname: HwprobeAcceleratorHot, exp_alerts: []}
      - eval_time: 5m
        alertname: HwprobeAcceleratorHot
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, accelerator: x}
            exp_annotations: {summary: x on a is hot}
      - {eval_time: 2m, alertname: HwprobeThermalCritical, exp_alerts: []}
      - eval_time: 5m
        alertname: HwprobeThermalCritical
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, state: critical}
            exp_annotations: {summary: a is close to shutting down from heat}

  - name: stale
    interval: 1m
    input_series:
      - series: 'node_textfile_mtime_seconds{instance="a", file="/var/lib/prometheus/node-exporter/hwprobe.prom"}'
        values: 0x15
      - series: 'node_textfile_mtime_seconds{instance="a", file="apt.prom"}'
        values: 0x15
      - series: 'node_textfile_mtime_seconds{instance="b", file="hwprobe.prom"}'
        values: 0+60x15
    alert_rule_test:
      - eval_time: 12m
        alertname: HwprobeExportStale
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, file: /var/lib/prometheus/node-exporter/hwprobe.prom}
            exp_annotations: {summary: hwprobe-export@prometheus has stopped on a}

  - name: a pulled card pages once, until it is acknowledged
    interval: 1m
    input_series:
      - series: 'hwprobe_info{instance="a"}'
        values: 1x60
      - series: 'hwprobe_accelerator_usable{instance="a", accelerator="x"}'
        values: 1x4 stale
      - series: 'hwprobe_finding{instance="a", subject="x", code="missing", severity="failed", action="service"}'
        values: _x5 1x15 stale
    alert_rule_test:
      - eval_time: 15m
        alertname: HwprobeFailed
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, subject: x, code: missing, action: service}
            exp_annotations: {summary: "x on a: missing; action: service"}
      - {eval_time: 15m, alertname: HwprobeAcceleratorLost, exp_alerts: []}
    promql_expr_test:
      - {eval_time: 25m, expr: ALERTS, exp_samples: []}
      - {eval_time: 59m, expr: ALERTS, exp_samples: []}

  - name: a card with several findings pages once
    interval: 1m
    input_series:
      - series: 'hwprobe_info{instance="a"}'
        values: 1x30
      - series: 'hwprobe_accelerator_usable{instance="a", accelerator="x"}'
        values: 1x4 0x25
      - series: 'hwprobe_accelerator_reason{instance="a", accelerator="x", reason_code="not_responding"}'
        values: _x5 1x25
      - series: 'hwprobe_finding{instance="a", subject="x", code="off_the_bus", severity="failed", action="reboot"}'
        values: _x5 1x25
      - series: 'hwprobe_finding{instance="a", subject="x", code="not_responding", severity="failed", action="reboot"}'
        values: _x5 1x25
    promql_expr_test:
      - {eval_time: 20m, expr: count(ALERTS), exp_samples: [{labels: "{}", value: 1}]}

  - name: a vanished export, and a node that cannot be checked
    interval: 1m
    input_series:
      - series: 'hwprobe_info{instance="vanished"}'
        values: 1x4 stale
      - series: 'up{instance="vanished"}'
        values: 1x20
      - series: 'hwprobe_info{instance="down"}'
        values: 1x4 stale
      - series: 'up{instance="down"}'
        values: 1x4 0x15
      - series: 'hwprobe_info{instance="changed", class="cuda_discrete"}'
        values: 1x4 stale
      - series: 'hwprobe_info{instance="changed", class="x86_cpu"}'
        values: _x5 1x15
      - series: 'up{instance="changed"}'
        values: 1x20
      - series: 'hwprobe_health{instance="changed", state="unknown"}'
        values: 1x20
      - series: 'hwprobe_health{instance="fine", state="unknown"}'
        values: 0x20
    alert_rule_test:
      - eval_time: 15m
        alertname: HwprobeExportMissing
        exp_alerts:
          - exp_labels: {severity: warning, instance: vanished}
            exp_annotations: {summary: "vanished no longer has hwprobe's metrics"}
      - eval_time: 15m
        alertname: HwprobeUnknown
        exp_alerts:
          - exp_labels: {severity: warning, instance: changed, state: unknown}
            exp_annotations: {summary: changed cannot be checked; run hwprobectl health there}
