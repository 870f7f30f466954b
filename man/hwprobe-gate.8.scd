hwprobe-gate(8)

# NAME

hwprobe-gate - start and stop systemd units as hardware comes and goes

# SYNOPSIS

*hwprobe-gate@*_TAG_*.service*++
*hwprobe-device@*_ID_*.service*++
*hwprobe-working@*_ID_*.service*++
*hwprobe-gates.service*

# DESCRIPTION

*hwprobe-gate@*_TAG_*.service* is active for as long as the machine has the tag _TAG_, that is,
while *hwprobed*(8) keeps the file _/run/hwprobe/tags/TAG_. Every tag has a gate, including those
defined in *hwprobe.conf*(5). A unit that binds to the gate follows the hardware:

```
[Unit]
BindsTo=hwprobe-gate@cuda.service
After=hwprobe-gate@cuda.service
StartLimitIntervalSec=0

[Install]
WantedBy=hwprobe-gate@cuda.service
```

The gate starts the unit when the tag comes, and at no other time. While the tag is absent, boot is
not delayed and a manual start of the unit is refused. Stopping or restarting the daemon leaves every
gate as it is. A gate that is stopped while its tag holds opens again; mask it to keep it shut.

A gate for a misspelt tag never opens; *hwprobectl doctor gates* finds those.

# DEVICES

*hwprobe-device@*_ID_*.service* is a gate that is active while the accelerator _ID_ is usable, that
is, while there is the file _/run/hwprobe/devices/ID_. *hwprobe-working@*_ID_*.service* also closes
while its health is _failed_. Once enabled, this template runs on each working
device that matches the selector, with that device's variables:

```
[Unit]
BindsTo=hwprobe-working@%i.service
After=hwprobe-working@%i.service
StartLimitIntervalSec=0

[Service]
ExecCondition=/usr/bin/hwprobectl check 'has(id=%i cuda mem>=8G)'
EnvironmentFile=/run/hwprobe/devices/%i
ExecStart=/usr/local/bin/serve

[Install]
WantedBy=hwprobe-working@.service
```

A unit that *ExecCondition=* or a *Condition*...*=* line skipped is tried again when its device's facts
or health change. One that ran and was stopped is not. To keep a skipped one from starting, mask it.

# THE SERVICE BEHIND THEM

*hwprobe-gates.service* opens and closes all gates, and starts with the daemon. While it is stopped,
they stay as they are. Its program is private, and is not meant to be run by hand.

*systemctl reload hwprobe-gates* starts each unit that an open gate wants and that has not run since
the gate opened. Use it after enabling units.

# USERS

A user's manager has the same gates after:

```
systemctl --user enable --now hwprobe-gates.service
```

# SEE ALSO

*hwprobectl*(1), *hwprobe.conf*(5), *hwprobed*(8), *systemd.unit*(5)
