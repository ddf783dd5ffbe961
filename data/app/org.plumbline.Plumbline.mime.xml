<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-plumbline-capture">
    <comment>Plumbline capture</comment>
    <generic-icon name="org.plumbline.Plumbline"/>
    <magic priority="50">
      <match type="string" offset="0" value="\x89PLUMB\r\n"/>
    </magic>
    <glob pattern="*.plumb"/>
  </mime-type>
  <mime-type type="application/x-perfetto-trace">
    <comment>Perfetto trace</comment>
    <glob pattern="*.pftrace"/>
    <glob pattern="*.perfetto-trace"/>
  </mime-type>
  <mime-type type="application/x-perf-data">
    <comment>perf recording</comment>
    <magic priority="50">
      <match type="string" offset="0" value="PERFILE2"/>
    </magic>
    <glob pattern="perf.data"/>
    <glob pattern="*.perf.data"/>
  </mime-type>
  <mime-type type="application/x-simpleperf-report">
    <comment>simpleperf report</comment>
    <magic priority="50">
      <match type="string" offset="0" value="SIMPLEPERF"/>
    </magic>
  </mime-type>
  <mime-type type="text/x-systrace">
    <comment>Systrace text</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.systrace"/>
  </mime-type>
  <mime-type type="text/x-folded-stacks">
    <comment>Folded stacks</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.folded"/>
  </mime-type>
</mime-info>
