<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/plumbline/Plumbline/kernels">
    <file>editor.ui</file>
    <file>kernel-page.ui</file>
    <file>results.ui</file>
    <file>target-chooser.ui</file>
  </gresource>
</gresources>
