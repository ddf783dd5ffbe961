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
    <key name="adb-path" type="ay">
      <default>b''</default>
      <summary>The adb that starts a server</summary>
      <description>When empty, it is looked for on PATH, then in ANDROID_HOME.</description>
    </key>
    <key name="capture-folder" type="ay">
      <default>b''</default>
      <summary>Where new captures go</summary>
      <description>When empty, it is the folder that was used last.</description>
    </key>
    <key name="symbol-folders" type="aay">
      <default>[]</default>
      <summary>Folders to search for programs, libraries, debug files and APKs</summary>
    </key>
    <key name="source-remaps" type="a(say)">
      <default>[]</default>
      <summary>Where source files were compiled, and where they are now</summary>
      <description>Where the first path is empty, the second is a folder to search for any file.</description>
    </key>
    <key name="use-debuginfod" type="b">
      <default>true</default>
      <summary>Whether to ask the servers in DEBUGINFOD_URLS for debug files</summary>
    </key>
  </schema>
</schemalist>
