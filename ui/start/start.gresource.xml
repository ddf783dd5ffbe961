<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/plumbline/Plumbline/start">
    <file>add-dialog.ui</file>
    <file>browse-dialog.ui</file>
    <file>counter-dialog.ui</file>
    <file>counter-tree.ui</file>
    <file>counters-group.ui</file>
    <file>launch-group.ui</file>
    <file>name-dialog.ui</file>
    <file>picker.ui</file>
    <file>program-group.ui</file>
    <file>settings-dialog.ui</file>
    <file>start-status.ui</file>
    <file>start-view.ui</file>
    <file>template-dialog.ui</file>
    <file>start.css</file>
  </gresource>
</gresources>
