/* Writes an export on a worker. The application waits for it before it quits. */
#pragma once

#include <gtk/gtk.h>

#include "exchange/export.h"
#include "render/flame.h"
#include "render/timeline.h"

/* Takes what it needs of @timeline at once. An empty @range is the whole capture. Progress and the outcome
 * are shown in @widget's window. The user has agreed to replace what is at @path. */
void plb_export_begin (GtkWidget *widget, const PlbTimeline *timeline, const char *filter, PlbRange range,
                       PlbExportFormat format, const char *path);
/* The same for a flame graph: a PNG if @path ends so, else an SVG. */
void plb_export_flame (GtkWidget *widget, const PlbFlame *flame, const char *title, const char *path);
