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
</mime-info>
