kernel_page_sources = files(
  'drafts.c',
  'editor.c',
  'inquiry.c',
  'kernel-page.c',
  'report-views.c',
  'results.c',
  'target-chooser.c',
)
