<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/plumbline/Plumbline">
    <file>window.ui</file>
    <file alias="icons/scalable/apps/org.plumbline.Plumbline.svg">org.plumbline.Plumbline.svg</file>
  </gresource>
</gresources>
