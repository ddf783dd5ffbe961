<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/plumbline/Plumbline">
    <file>bookmark-list.ui</file>
    <file>capture-view.ui</file>
    <file>code-page.ui</file>
    <file>code-pane.ui</file>
    <file>counter-finder.ui</file>
    <file>derived-dialog.ui</file>
    <file>details-panel.ui</file>
    <file>export-dialog.ui</file>
    <file>header.ui</file>
    <file>images-window.ui</file>
    <file>imports-group.ui</file>
    <file>log-window.ui</file>
    <file>opening-view.ui</file>
    <file>preferences.ui</file>
    <file>profile-pane.ui</file>
    <file>setup-view.ui</file>
    <file>shortcuts.ui</file>
    <file>sidebar-row.ui</file>
    <file>sidebar.ui</file>
    <file>style.css</file>
    <file>symbol-bar.ui</file>
    <file>window.ui</file>
    <file alias="icons/scalable/actions/plumbline-details-symbolic.svg">icons/plumbline-details-symbolic.svg</file>
    <file alias="icons/scalable/actions/plumbline-fit-selection-symbolic.svg">icons/plumbline-fit-selection-symbolic.svg</file>
    <file alias="icons/scalable/actions/plumbline-hot-symbolic.svg">icons/plumbline-hot-symbolic.svg</file>
    <file alias="icons/scalable/actions/plumbline-recording-symbolic.svg">icons/plumbline-recording-symbolic.svg</file>
    <file alias="icons/scalable/apps/org.plumbline.Plumbline.svg">org.plumbline.Plumbline.svg</file>
  </gresource>
</gresources>
