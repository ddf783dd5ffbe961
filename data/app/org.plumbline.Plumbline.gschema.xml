<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="plumbline">
  <schema id="org.plumbline.Plumbline" path="/org/plumbline/Plumbline/">
    <key name="window-width" type="i">
      <default>1280</default>
      <summary>Width of the window</summary>
    </key>
    <key name="window-height" type="i">
      <default>800</default>
      <summary>Height of the window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="zoom-hint-shown" type="b">
      <default>false</default>
      <summary>Whether the hint on zooming has been shown</summary>
    </key>
  </schema>
</schemalist>
