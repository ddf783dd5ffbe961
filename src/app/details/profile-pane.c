#include "config.h"

#include "app/details/profile-pane.h"

#include <glib/gi18n.h>

#include "app/details/captions.h"
#include "app/details/code-page.h"
#include "app/details/flame-page.h"
#include "app/details/functions-page.h"
#include "app/details/pace.h"
#include "app/details/paths-page.h"
#include "app/details/profile-captions.h"
#include "app/details/profile-feed.h"
#include "app/details/thread-chooser.h"
#include "app/messages.h"
#include "app/widgets.h"

struct _PlbProfilePane
{
  AdwBin parent_instance;

  GtkStack *stack;
  AdwStatusPage *empty;
  GtkButton *remedy;
  PlbThreadChooser *threads;
  GPtrArray *pages;    /* PlbProfilePage */
  GPtrArray *controls; /* GtkWidget, by page; NULL for none */

  PlbDocument *document;
  PlbProfileFeed *feed;
  PlbProfilePage *page;
  PlbRange range;
  char *search;
  guint revision; /* of the samples, as last asked for */

  char *function; /* nullable: the chosen one's name */
  const PlbImage *image;
  PlbCapture *image_capture; /* nullable: which that belongs to */
  gboolean lacks_function;   /* the profile in sight does */

  char *count;  /* nullable */
  char *status; /* nullable: the page's */
  char *losses; /* nullable */
  gboolean is_late;
  gboolean wants_focus; /* once the page shows */
  gboolean is_updating;
  gboolean must_repeat;
  guint late_source;
  guint growth_source;
};

G_DEFINE_FINAL_TYPE (PlbProfilePane, plb_profile_pane, ADW_TYPE_BIN)

static const PlbProfilePageInterface *
get_iface (PlbProfilePane *self)
{
  return PLB_PROFILE_PAGE_GET_IFACE (self->page);
}

static gboolean
shows_page (PlbProfilePane *self)
{
  return gtk_stack_get_visible_child (self->stack) == GTK_WIDGET (self->page);
}

static void
tell_bar (PlbProfilePane *self)
{
  for (guint i = 0; i < self->pages->len; i++)
    if (self->controls->pdata[i] != NULL)
      g_object_set (self->controls->pdata[i], "visible", self->pages->pdata[i] == self->page, "sensitive",
                    shows_page (self), NULL);
  g_signal_emit_by_name (self, "changed");
}

static void
ask (PlbProfilePane *self)
{
  PlbWish wish = { plb_document_get_capture (self->document), self->revision, self->range,
                   (char *) plb_thread_chooser_get (self->threads),
                   .search = get_iface (self)->searches_tree ? self->search : NULL };

  wish.wants_tree
      = get_iface (self)->wants_tree != NULL && get_iface (self)->wants_tree (self->page, &wish.direction);
  plb_profile_feed_ask (self->feed, &wish);
  for (guint i = 0; plb_profile_feed_get_profile (self->feed) == NULL && i < self->pages->len; i++)
    if (self->pages->pdata[i] != self->page)
      plb_profile_pane_get_page (self, i)->release (self->pages->pdata[i]);
}

static void
show_emptiness (PlbProfilePane *self, PlbProfile *profile)
{
  PlbEmptiness emptiness = plb_caption_no_samples (profile, self->range.start_ns != G_MININT64,
                                                   plb_document_is_live (self->document));

  plb_status_page_set_text (self->empty, emptiness.title, emptiness.reason);
  g_object_set (self->remedy, "visible", emptiness.button != NULL, "label", emptiness.button, "action-name",
                emptiness.action, NULL);
  plb_name_controls (self->remedy);
  plb_stack_show_only (self->stack, "empty");
}

static char *
dup_caption (PlbProfilePane *self)
{
  g_autofree char *title = plb_file_dup_title (plb_document_get_file (self->document));
  g_autofree char *range = plb_caption_range (self->range.start_ns != G_MININT64 ? &self->range : NULL);

  return g_strjoin (" · ", title, range, plb_thread_chooser_get_label (self->threads), NULL);
}

static void
show_page (PlbProfilePane *self, PlbProfile *profile)
{
  g_autofree char *caption = dup_caption (self);
  PlbScene scene = { profile,      plb_profile_feed_get_tree (self->feed),   PLB_NO_FUNCTION, FALSE,
                     self->search, plb_profile_feed_get_search (self->feed), caption };
  unsigned long long n_samples = plb_profile_get_total (profile).samples;

  if (self->function != NULL)
    scene.function = plb_profile_find_function (
        profile, self->function,
        self->image_capture == plb_profile_get_capture (profile) ? self->image : NULL);
  self->lacks_function = scene.lacks_function = self->function != NULL && scene.function == PLB_NO_FUNCTION;
  self->count = g_strdup_printf (ngettext ("%'llu sample", "%'llu samples", n_samples), n_samples);
  get_iface (self)->show (self->page, &scene);
  plb_stack_show_only (self->stack, get_iface (self)->name);
  if (self->wants_focus)
    gtk_widget_grab_focus (GTK_WIDGET (self->page));
}

/* Returns: whether all that is needed has been made */
static gboolean
present (PlbProfilePane *self)
{
  PlbProfile *profile = plb_profile_feed_get_profile (self->feed);
  gboolean is_empty = profile != NULL && plb_profile_get_total (profile).samples == 0;

  if (profile == NULL
      || (!is_empty && get_iface (self)->searches_tree && plb_profile_feed_get_search (self->feed) == NULL))
    return FALSE;

  g_clear_pointer (&self->count, g_free);
  g_free (self->losses);
  self->losses = plb_caption_losses (plb_profile_get_capture (profile), self->range);
  plb_thread_chooser_set_profile (self->threads, profile);
  if (is_empty)
    show_emptiness (self, profile);
  else
    show_page (self, profile);
  self->wants_focus = FALSE;
  self->is_late = FALSE;
  g_clear_handle_id (&self->late_source, g_source_remove);
  return TRUE;
}

static void
on_late (gpointer user_data)
{
  PlbProfilePane *self = user_data;

  self->late_source = 0;
  self->is_late = TRUE;
  tell_bar (self);
}

static void follow_growth (PlbProfilePane *self);

/* A page may choose a function while it is being shown, and is then shown again. */
static void
update (PlbProfilePane *self)
{
  self->must_repeat = TRUE;
  if (self->is_updating || !gtk_widget_get_mapped (GTK_WIDGET (self))
      || plb_document_get_capture (self->document) == NULL)
    return;

  self->is_updating = TRUE;
  while (self->must_repeat)
    {
      self->must_repeat = FALSE;
      ask (self);
      if (present (self))
        ask (self);
    }
  self->is_updating = FALSE;
  follow_growth (self);
  tell_bar (self);
}

/* For a change that the user made. What was there stays for a while, so that a quick one does not flicker. */
static void
refresh (PlbProfilePane *self)
{
  if (self->late_source == 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->late_source = g_timeout_add_once (PLB_SPINNER_DELAY_MS, on_late, self);
  update (self);
}

/* Only a recording gains samples. Edits leave them alone, and new symbols come with a new capture. */
static guint
get_revision (PlbProfilePane *self)
{
  PlbCapture *capture = plb_document_get_capture (self->document);

  return capture != NULL && plb_document_is_live (self->document) ? plb_capture_get_revision (capture) : 0;
}

static void
note_revision (PlbProfilePane *self)
{
  g_clear_handle_id (&self->growth_source, g_source_remove);
  self->revision = get_revision (self);
}

static void
start_afresh (PlbProfilePane *self)
{
  note_revision (self);
  refresh (self);
}

static void
on_growth_due (gpointer user_data)
{
  PlbProfilePane *self = user_data;

  self->growth_source = 0;
  note_revision (self);
  update (self);
}

/* Growth waits for what is on its way, or a slow profile would never be finished. */
static void
follow_growth (PlbProfilePane *self)
{
  if (self->growth_source == 0 && gtk_widget_get_mapped (GTK_WIDGET (self))
      && !plb_profile_feed_is_busy (self->feed) && get_revision (self) != self->revision)
    self->growth_source = g_timeout_add_once (plb_document_is_live (self->document)
                                                  ? PLB_REST_MS (plb_profile_feed_get_effort_us (self->feed))
                                                  : PLB_FOLLOW_MS,
                                              on_growth_due, self);
}

void
plb_profile_pane_set (PlbProfilePane *self, guint page, PlbRange range, const char *search)
{
  if (self->page != self->pages->pdata[page])
    {
      self->page = self->pages->pdata[page];
      g_clear_pointer (&self->status, g_free);
      plb_stack_show_only (self->stack, "waiting");
    }
  if (range.start_ns != self->range.start_ns || range.end_ns != self->range.end_ns)
    note_revision (self);
  self->range = range;
  g_free (self->search);
  self->search = g_strdup (search);
  refresh (self);
}

void
plb_profile_pane_set_thread (PlbProfilePane *self, const char *thread)
{
  plb_thread_chooser_set (self->threads, thread);
}

static void
on_function_chosen (PlbProfilePane *self, PlbProfile *profile, guint index)
{
  const PlbFunction *function = plb_profile_get_function (profile, index);

  if (g_strcmp0 (function->name, self->function) == 0 && function->image == self->image)
    return;
  g_free (self->function);
  self->function = g_strdup (function->name);
  self->image = function->image;
  g_set_object (&self->image_capture, plb_profile_get_capture (profile));
  update (self);
}

static void
on_status (PlbProfilePane *self, const char *text, PlbProfilePage *page)
{
  if (page != self->page)
    return;
  g_free (self->status);
  self->status = g_strdup (text);
  tell_bar (self);
}

PlbProfileState
plb_profile_pane_get_state (PlbProfilePane *self)
{
  gboolean is_waiting = g_str_equal (gtk_stack_get_visible_child_name (self->stack), "waiting");
  const char *status = self->status != NULL ? self->status : self->count;

  return (PlbProfileState){ self->is_late && !is_waiting, shows_page (self),
                            shows_page (self) ? status : NULL, is_waiting ? NULL : self->losses };
}

const char *
plb_profile_pane_get_function (PlbProfilePane *self)
{
  return shows_page (self) && !self->lacks_function ? self->function : NULL;
}

const PlbProfilePageInterface *
plb_profile_pane_get_page (PlbProfilePane *self, guint index)
{
  return index < self->pages->len ? PLB_PROFILE_PAGE_GET_IFACE (self->pages->pdata[index]) : NULL;
}

void
plb_profile_pane_export (PlbProfilePane *self)
{
  g_autofree char *stem = plb_file_dup_title (plb_document_get_file (self->document));

  get_iface (self)->export(self->page, stem);
}

void
plb_profile_pane_find_next (PlbProfilePane *self)
{
  if (shows_page (self) && get_iface (self)->find_next != NULL)
    get_iface (self)->find_next (self->page);
  else
    gtk_widget_grab_focus (GTK_WIDGET (self));
}

static gboolean
plb_profile_pane_grab_focus (GtkWidget *widget)
{
  PlbProfilePane *self = PLB_PROFILE_PANE (widget);

  self->wants_focus = g_str_equal (gtk_stack_get_visible_child_name (self->stack), "waiting");
  return shows_page (self) && gtk_widget_grab_focus (GTK_WIDGET (self->page));
}

static void
plb_profile_pane_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (plb_profile_pane_parent_class)->map (widget);
  start_afresh (PLB_PROFILE_PANE (widget));
}

static void
plb_profile_pane_unmap (GtkWidget *widget)
{
  PlbProfilePane *self = PLB_PROFILE_PANE (widget);

  plb_profile_feed_pause (self->feed);
  g_clear_handle_id (&self->late_source, g_source_remove);
  g_clear_handle_id (&self->growth_source, g_source_remove);
  GTK_WIDGET_CLASS (plb_profile_pane_parent_class)->unmap (widget);
}

static void
plb_profile_pane_finalize (GObject *object)
{
  PlbProfilePane *self = PLB_PROFILE_PANE (object);

  g_ptr_array_unref (self->pages);
  g_ptr_array_unref (self->controls);
  g_object_unref (self->document);
  g_object_unref (self->feed);
  g_clear_object (&self->image_capture);
  g_free (self->search);
  g_free (self->function);
  g_free (self->count);
  g_free (self->status);
  g_free (self->losses);
  G_OBJECT_CLASS (plb_profile_pane_parent_class)->finalize (object);
}

static void
plb_profile_pane_class_init (PlbProfilePaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = plb_profile_pane_finalize;
  widget_class->grab_focus = plb_profile_pane_grab_focus;
  widget_class->map = plb_profile_pane_map;
  widget_class->unmap = plb_profile_pane_unmap;
  plb_class_add_signal (klass, "changed");
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/profile-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbProfilePane, stack);
  gtk_widget_class_bind_template_child (widget_class, PlbProfilePane, empty);
  gtk_widget_class_bind_template_child (widget_class, PlbProfilePane, remedy);
}

static void
plb_profile_pane_init (PlbProfilePane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->pages = g_ptr_array_new ();
  self->controls = g_ptr_array_new ();
  self->feed = plb_profile_feed_new ();
  g_signal_connect_object (self->feed, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
}

static void
add_page (PlbProfilePane *self, GtkWidget *page, GtkBox *box)
{
  const PlbProfilePageInterface *iface = PLB_PROFILE_PAGE_GET_IFACE (page);
  GtkWidget *controls = iface->get_controls != NULL ? iface->get_controls (PLB_PROFILE_PAGE (page)) : NULL;

  g_ptr_array_add (self->pages, page);
  g_ptr_array_add (self->controls, controls);
  gtk_stack_add_named (self->stack, page, iface->name);
  if (controls != NULL)
    gtk_box_append (box, controls);
  g_signal_connect_object (page, "function-chosen", G_CALLBACK (on_function_chosen), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (page, "status", G_CALLBACK (on_status), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (page, "reconsider", G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
}

PlbProfilePane *
plb_profile_pane_new (PlbDocument *document, GtkBox *filters, GtkBox *controls)
{
  PlbProfilePane *self = g_object_new (PLB_TYPE_PROFILE_PANE, NULL);

  self->document = g_object_ref (document);
  self->threads = plb_thread_chooser_new ();
  gtk_box_prepend (filters, GTK_WIDGET (self->threads));
  add_page (self, plb_functions_page_new (), controls);
  add_page (self, plb_paths_page_new (), controls);
  add_page (self, plb_flame_page_new (), controls);
  add_page (self, plb_code_page_new (), controls);
  plb_profile_pane_set (self, 0, PLB_WHOLE_CAPTURE, "");

  g_signal_connect_object (self->threads, "changed", G_CALLBACK (start_afresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "settled", G_CALLBACK (start_afresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "changed", G_CALLBACK (follow_growth), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "grown", G_CALLBACK (follow_growth), self, G_CONNECT_SWAPPED);
  return self;
}
