#include "config.h"

#include "app/start/start-view.h"

struct _PlbStartView
{
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE (PlbStartView, plb_start_view, ADW_TYPE_BIN)

static void
plb_start_view_class_init (PlbStartViewClass *klass)
{
  g_signal_new ("capture-requested", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 3, G_TYPE_OBJECT, G_TYPE_POINTER, G_TYPE_STRING);
}

static void
plb_start_view_init (PlbStartView *self)
{
}

GtkWidget *
plb_start_view_new (void)
{
  return g_object_new (PLB_TYPE_START_VIEW, NULL);
}

void
plb_start_view_start (PlbStartView *self)
{
}

void
plb_start_view_focus_search (PlbStartView *self)
{
}

void
plb_start_view_repeat (PlbStartView *self, const PlbConfig *config)
{
}
