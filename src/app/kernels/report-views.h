/* The kernels' table and the build log. A row keeps its own copy of what it shows. */
#pragma once

#include <gtk/gtk.h>

#include "kernels/report.h"

void plb_kernel_table_set_up (GtkColumnView *view);
void plb_kernel_table_fill (GtkColumnView *view, const GPtrArray *kernels);

void plb_log_list_set_up (GtkListView *view);
/* The log's lines keep their positions, and what the driver printed follows them. Returns: the rows */
guint plb_log_list_fill (GtkListView *view, const PlbKernelReport *report, const char *source_name);
