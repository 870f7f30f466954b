hwprobe-gate(8)

# NAME

hwprobe-gate - start and stop systemd units as hardware comes and goes

# SYNOPSIS

*hwprobe-gate@*_TAG_*.service*++
*hwprobe-device@*_ID_*.service*++
*hwprobe-working@*_ID_*.service*++
*hwprobe-gates.service*

# DESCRIPTION

*hwprobe-gate@*_TAG_*.service* is active while the machine has the tag _TAG_, built in or the
administrator's. *hwprobe-device@*_ID_*.service* is active while that accelerator is usable, and
*hwprobe-working@*_ID_*.service* while it also has not failed. A unit with *BindsTo=*, *After=* and
*WantedBy=* on such a gate follows the hardware; _systemd.md_ in the documentation has examples.

A gate starts its units when it opens, and at no other time: a unit that was stopped, or has ended,
stays so through *daemon-reload* and upgrades. While the gate is shut, boot is not delayed and a
manual start is refused. Stopping, killing or upgrading the daemon leaves every gate as it is.

A gate that is stopped while its tag holds opens again; mask it to keep it shut. One for a misspelt
tag never opens. *hwprobectl doctor gates* finds both.

A unit that *ExecCondition=* or a *Condition*...*=* line skipped is tried again when its device's facts
or health change, unless it is masked. A device whose id systemd does not allow in a name, such as one
with a comma, has no gate, and the journal says so.

Gates have no process. *hwprobe-gates.service* starts with the daemon, sleeps until a file in
_/run/hwprobe_ comes or goes, and opens and closes them all. While it is stopped, they stay as they
are. Reloading it starts each unit that an open gate wants and that has not run since the gate opened;
do that after enabling units. A user's manager has the same gates once that service is enabled there.

# SEE ALSO

*hwprobectl*(1), *hwprobe.conf*(5), *hwprobed*(8), *hwprobe-nvidia-nodes*(8), *systemd.unit*(5)
