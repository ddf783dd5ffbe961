/* The Kernel Analyzer's tab: one source, a device to compile it on, and what came of that. GTK thread only.
 *
 * Signals: "open-requested" (GFile *); "programs-wanted" (GMenu *), to fill as From a Capture opens; and
 * "changed", for its name and whether it is modified or compiling. */
#pragma once

#include <adwaita.h>

#define PLB_TYPE_KERNEL_PAGE (plb_kernel_page_get_type ())
G_DECLARE_FINAL_TYPE (PlbKernelPage, plb_kernel_page, PLB, KERNEL_PAGE, GtkBox)

/* Everything is borrowed, and the texts are UTF-8. */
typedef struct
{
  const char *name;
  const char *text;
  GFile *file;           /* nullable */
  gboolean has_crlf;     /* in that file, and so when it is saved */
  gboolean is_unsaved;   /* the text is nowhere else */
  const char *options;   /* NULL keeps the page's */
  const char *device_id; /* nullable */
} PlbKernelSource;

typedef void (*PlbKernelSavedFunc) (PlbKernelPage *self);

PlbKernelPage *plb_kernel_page_new (void);
/* Replaces the source, without asking. */
void plb_kernel_page_load (PlbKernelPage *self, const PlbKernelSource *source);

/* Returns: "blur.cl", or "Untitled" */
const char *plb_kernel_page_get_name (PlbKernelPage *self);
/* Returns: (transfer full): for its tab */
char *plb_kernel_page_dup_title (PlbKernelPage *self);
/* Returns: (transfer none) (nullable) */
GFile *plb_kernel_page_get_file (PlbKernelPage *self);
/* Whether it has neither a text nor a file. */
gboolean plb_kernel_page_is_blank (PlbKernelPage *self);
gboolean plb_kernel_page_is_modified (PlbKernelPage *self);
gboolean plb_kernel_page_is_compiling (PlbKernelPage *self);

/* Asks for a name if it has no file. @on_saved: (nullable): is called only if that all works */
void plb_kernel_page_save (PlbKernelPage *self, PlbKernelSavedFunc on_saved);
void plb_kernel_page_save_as (PlbKernelPage *self);
void plb_kernel_page_keep_draft (PlbKernelPage *self);
/* Lets it close without a question. */
void plb_kernel_page_forget_changes (PlbKernelPage *self);

/* A build that is running is given up. */
void plb_kernel_page_compile (PlbKernelPage *self);
void plb_kernel_page_focus_source (PlbKernelPage *self);
void plb_kernel_page_search (PlbKernelPage *self);
