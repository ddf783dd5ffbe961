<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/plumbline/Plumbline/start">
    <file>start.css</file>
  </gresource>
</gresources>
