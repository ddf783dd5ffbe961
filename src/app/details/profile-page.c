#include "app/details/profile-page.h"

G_DEFINE_INTERFACE (PlbProfilePage, plb_profile_page, GTK_TYPE_WIDGET)

/* The panel listens to these. */
static void
plb_profile_page_default_init (PlbProfilePageInterface *iface)
{
  g_signal_new ("function-chosen", PLB_TYPE_PROFILE_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                2, PLB_TYPE_PROFILE, G_TYPE_UINT);
  g_signal_new ("status", PLB_TYPE_PROFILE_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_STRING);
  g_signal_new ("reconsider", PLB_TYPE_PROFILE_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

void
plb_profile_page_choose (PlbProfilePage *self, PlbProfile *profile, guint function)
{
  g_signal_emit_by_name (self, "function-chosen", profile, function);
}

void
plb_profile_page_reconsider (PlbProfilePage *self)
{
  g_signal_emit_by_name (self, "reconsider");
}

void
plb_profile_page_set_status (PlbProfilePage *self, const char *text)
{
  g_signal_emit_by_name (self, "status", text);
}
