/* OpenCL source, with a build's errors and warnings marked on their lines. Marks move with the text. */
#pragma once

#include <adwaita.h>

#include "kernels/build-log.h"

#define PLB_TYPE_KERNEL_EDITOR (plb_kernel_editor_get_type ())
G_DECLARE_FINAL_TYPE (PlbKernelEditor, plb_kernel_editor, PLB, KERNEL_EDITOR, GtkBox)

/* @text must be UTF-8. It cannot be undone. */
void plb_kernel_editor_set_text (PlbKernelEditor *self, const char *text);
/* Returns: (transfer full) */
char *plb_kernel_editor_dup_text (PlbKernelEditor *self);
/* Returns: (transfer none) */
GtkTextBuffer *plb_kernel_editor_get_buffer (PlbKernelEditor *self);

/* Replaces the marks. @lines: (nullable) (element-type PlbBuildLine) */
void plb_kernel_editor_mark (PlbKernelEditor *self, const GPtrArray *lines);
/* Takes the cursor and the keyboard to where @line, one of those, points. */
void plb_kernel_editor_go_to (PlbKernelEditor *self, const PlbBuildLine *line);
void plb_kernel_editor_go_to_next_mark (PlbKernelEditor *self);
void plb_kernel_editor_focus (PlbKernelEditor *self);
void plb_kernel_editor_search (PlbKernelEditor *self);
