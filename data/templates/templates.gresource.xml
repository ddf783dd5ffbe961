<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/plumbline/Plumbline/templates">
    <file>cpu.json</file>
    <file>default.json</file>
    <file>everything.json</file>
    <file>gpu.json</file>
    <file>io.json</file>
    <file>memory.json</file>
    <file>opencl.json</file>
    <file>power.json</file>
    <file>system-trace.json</file>
    <file>vulkan.json</file>
  </gresource>
</gresources>
