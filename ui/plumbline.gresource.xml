<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/plumbline/Plumbline">
    <file>capture-view.ui</file>
    <file>details-panel.ui</file>
    <file>header.ui</file>
    <file>log-window.ui</file>
    <file>opening-view.ui</file>
    <file>setup-view.ui</file>
    <file>shortcuts.ui</file>
    <file>sidebar-row.ui</file>
    <file>sidebar.ui</file>
    <file>style.css</file>
    <file>window.ui</file>
    <file alias="icons/scalable/actions/plumbline-details-symbolic.svg">icons/plumbline-details-symbolic.svg</file>
    <file alias="icons/scalable/actions/plumbline-recording-symbolic.svg">icons/plumbline-recording-symbolic.svg</file>
    <file alias="icons/scalable/apps/org.plumbline.Plumbline.svg">org.plumbline.Plumbline.svg</file>
  </gresource>
</gresources>
