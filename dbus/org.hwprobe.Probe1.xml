<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
 "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<node name="/org/hwprobe/Probe1">
  <!--
    org.hwprobe.Probe1:
    @short_description: The machine's hardware, and whether it can be used

    Open to every user; Acknowledge, AcknowledgeAs and Inhibit are for root. Each settled change
    sends one PropertiesChanged with the values of just the properties that changed. Dictionaries
    gain keys and tokens gain values over time; pass over those that you do not know.
    org.hwprobe.Probe1(5) lists the keys.
  -->
  <interface name="org.hwprobe.Probe1">
    <!-- Profile: The whole profile, without its volatile keys. Every integer is of type x. -->
    <property name="Profile" type="a{sv}" access="read"/>

    <!-- Accelerators: Every GPU, NPU and AI card, usable or not, sorted by id. -->
    <property name="Accelerators" type="aa{sv}" access="read"/>

    <!-- HardwareClass: One token, such as cuda_discrete or x86_cpu. -->
    <property name="HardwareClass" type="s" access="read"/>

    <!-- ThermalState: The worst sensor's: unknown, nominal, warm, hot or critical. -->
    <property name="ThermalState" type="s" access="read"/>

    <!-- Health: The worst of the machine and its devices: ok, degraded or failed. -->
    <property name="Health" type="s" access="read"/>

    <!-- Tags: The tags that hold now, sorted. -->
    <property name="Tags" type="as" access="read"/>

    <!-- KnownTags: Every tag that could hold, to tell a false one from a misspelt one. -->
    <property name="KnownTags" type="as" access="read"/>

    <!-- Generation: 1 at the start, and one more with each change. -->
    <property name="Generation" type="t" access="read"/>

    <!-- InstanceId: New at each start, when Generation and the events' seq begin again. -->
    <property name="InstanceId" type="s" access="read">
      <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
    </property>

    <!--
      Describe:
      @json: The profile, with fresh free memory and the last sample of the other volatile keys.
    -->
    <method name="Describe">
      <arg type="s" name="json" direction="out"/>
    </method>

    <!--
      Check:
      @condition: Such as "cuda gpu_mem>=8G"; see hwprobectl(1).
      @holds: For the machine, whoever asks.

      Fails with org.hwprobe.Probe1.Error.InvalidCondition if the condition is malformed or
      names something unknown.
    -->
    <method name="Check">
      <arg type="s" name="condition" direction="in"/>
      <arg type="b" name="holds" direction="out"/>
    </method>

    <!--
      Find:
      @selector: Terms that one device must meet; see hwprobe-conditions(7).
      @devices: The org.hwprobe.Device1 objects that do, usable or not.

      Fails with org.hwprobe.Probe1.Error.InvalidCondition if the selector is malformed.
    -->
    <method name="Find">
      <arg type="s" name="selector" direction="in"/>
      <arg type="ao" name="devices" direction="out"/>
    </method>

    <!--
      Acknowledge:
      Clears the findings of a device, of "machine" or of "all", but for those that the hardware
      still reports. Only root may call it.
    -->
    <method name="Acknowledge">
      <arg type="s" name="id" direction="in"/>
      <arg type="u" name="cleared" direction="out"/>
    </method>

    <!--
      Rescan:

      Returns once a scan that began after the call has been published. Calls coalesce. Fails
      with org.hwprobe.Probe1.Error.ScanFailed if that scan did; the last profile then stays.
    -->
    <method name="Rescan"/>

    <!--
      ListSensors:
      @sensors: The last sample: id, label, state and, where known, temperature and limits.
    -->
    <method name="ListSensors">
      <arg type="aa{sv}" name="sensors" direction="out"/>
    </method>

    <!--
      Read:
      @readings: For each accelerator, its load, memory and power, at most a second old.
    -->
    <method name="Read">
      <arg type="aa{sv}" name="readings" direction="out"/>
    </method>

    <!--
      ListEvents:
      @after: The last seq that the caller has seen, or 0.
      @events: The later ones among the last 1024. If the first is not after + 1, some were missed.
    -->
    <method name="ListEvents">
      <arg type="t" name="after" direction="in"/>
      <arg type="aa{sv}" name="events" direction="out"/>
    </method>

    <!--
      ListHistory:
      @findings: Those that were degraded or failed, in this boot or another, newest last.
    -->
    <method name="ListHistory">
      <arg type="aa{sv}" name="findings" direction="out"/>
    </method>

    <!-- AcknowledgeAs: As Acknowledge, with the name of the person for the history. -->
    <method name="AcknowledgeAs">
      <arg type="s" name="id" direction="in"/>
      <arg type="s" name="user" direction="in"/>
      <arg type="u" name="cleared" direction="out"/>
    </method>

    <!--
      Inhibit:
      @fd: Until it is closed, hwprobe begins no read of a device. Only root may call it.
    -->
    <method name="Inhibit">
      <arg type="h" name="fd" direction="out"/>
    </method>

    <!--
      Event:
      @event: seq, realtime_usec, monotonic_usec, instance, type, subject, message, old and new.

      Sent after the PropertiesChanged of the change that it is part of.
    -->
    <signal name="Event">
      <arg type="a{sv}" name="event"/>
    </signal>
  </interface>
</node>
