/* An OpenCL compiler's log, as lines that know which place in the source they are about. */
#pragma once

#include <glib.h>

typedef enum
{
  PLB_SEVERITY_NONE, /* a line of quoted source, a caret, a summary */
  PLB_SEVERITY_NOTE,
  PLB_SEVERITY_WARNING,
  PLB_SEVERITY_ERROR,
} PlbSeverity;

typedef struct
{
  PlbSeverity severity;
  char *message; /* with no severity, the whole line */
  char *file;    /* nullable: the header that it is about, when not the source itself */
  guint line;    /* both count from 1, and are 0 when not told */
  guint column;  /* in bytes */
} PlbBuildLine;

/* @log must be UTF-8. Returns: (transfer full) (element-type PlbBuildLine) */
GPtrArray *plb_build_log_parse (const char *log, const char *source);
guint plb_build_log_count (const GPtrArray *lines, PlbSeverity severity);

gboolean plb_build_line_is_in_source (const PlbBuildLine *self);
/* Returns: (transfer full): "NAME:3:5: error: …", as editors read it, whichever driver wrote it */
char *plb_build_line_format (const PlbBuildLine *self, const char *source_name);
/* Returns: (nullable): "error", "warning" or "note" */
const char *plb_severity_get_word (PlbSeverity severity);
