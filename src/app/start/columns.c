#include "app/start/columns.h"

#define MAX_COLUMN_WIDTH 556
#define MIN_COLUMN_WIDTH 360
/* Leaves a list in the first child a few rows. */
#define STACKED_FIRST_HEIGHT 500

struct _PlbColumns
{
  GtkWidget parent_instance;
};

G_DEFINE_FINAL_TYPE (PlbColumns, plb_columns, GTK_TYPE_WIDGET)

static int
minimum_of (GtkWidget *child, GtkOrientation orientation, int for_size)
{
  int minimum;

  gtk_widget_measure (child, orientation, for_size, &minimum, NULL, NULL, NULL);
  return minimum;
}

static int
minimum_width (GtkWidget *self)
{
  return MAX (minimum_of (gtk_widget_get_first_child (self), GTK_ORIENTATION_HORIZONTAL, -1),
              minimum_of (gtk_widget_get_last_child (self), GTK_ORIENTATION_HORIZONTAL, -1));
}

/* Places the children in @width, as low as they can be. Returns: whether they are stacked */
static gboolean
arrange (GtkWidget *self, int width, GtkAllocation *first, GtkAllocation *second)
{
  GtkWidget *second_child = gtk_widget_get_last_child (self);
  int least = minimum_width (self);
  gboolean stacked = width < 2 * MAX (least, MIN_COLUMN_WIDTH);
  int column = MAX (least, MIN (stacked ? width : width / 2, MAX_COLUMN_WIDTH));

  first->x = (width - (stacked ? column : 2 * column)) / 2;
  first->y = 0;
  first->width = column;
  first->height = minimum_of (gtk_widget_get_first_child (self), GTK_ORIENTATION_VERTICAL, column);
  *second = *first;
  second->height = minimum_of (second_child, GTK_ORIENTATION_VERTICAL, column);
  if (stacked)
    {
      GtkWidget *contents = gtk_scrolled_window_get_child (GTK_SCROLLED_WINDOW (second_child));

      second->y = first->height = MAX (first->height, STACKED_FIRST_HEIGHT);
      second->height = MAX (second->height, minimum_of (contents, GTK_ORIENTATION_VERTICAL, column));
    }
  else if (gtk_widget_get_direction (self) == GTK_TEXT_DIR_RTL)
    first->x += column;
  else
    second->x += column;
  return stacked;
}

static GtkSizeRequestMode
plb_columns_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
plb_columns_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
                     int *minimum_baseline, int *natural_baseline)
{
  GtkAllocation first, second;

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    {
      *minimum = minimum_width (widget);
      *natural = MAX (*minimum, 2 * MAX_COLUMN_WIDTH);
      return;
    }
  arrange (widget, for_size < 0 ? G_MAXINT16 : for_size, &first, &second);
  *minimum = *natural = MAX (first.height, second.y + second.height);
}

static void
plb_columns_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  GtkAllocation first, second;

  if (!arrange (widget, width, &first, &second))
    first.height = MAX (first.height, height);
  second.height = MAX (second.height, height - second.y);
  gtk_widget_size_allocate (gtk_widget_get_first_child (widget), &first, -1);
  gtk_widget_size_allocate (gtk_widget_get_last_child (widget), &second, -1);
}

/* GTK's own Tab order is by rows, which would zigzag between the columns. */
static gboolean
plb_columns_focus (GtkWidget *widget, GtkDirectionType direction)
{
  gboolean forward = direction == GTK_DIR_TAB_FORWARD;
  GtkWidget *at = gtk_widget_get_focus_child (widget);

  if (!forward && direction != GTK_DIR_TAB_BACKWARD)
    return GTK_WIDGET_CLASS (plb_columns_parent_class)->focus (widget, direction);

  if (at == NULL)
    at = forward ? gtk_widget_get_first_child (widget) : gtk_widget_get_last_child (widget);
  while (at != NULL && !gtk_widget_child_focus (at, direction))
    at = forward ? gtk_widget_get_next_sibling (at) : gtk_widget_get_prev_sibling (at);
  return at != NULL;
}

static void
plb_columns_dispose (GObject *object)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (GTK_WIDGET (object))) != NULL)
    gtk_widget_unparent (child);
  G_OBJECT_CLASS (plb_columns_parent_class)->dispose (object);
}

static void
plb_columns_class_init (PlbColumnsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_columns_dispose;
  widget_class->get_request_mode = plb_columns_get_request_mode;
  widget_class->measure = plb_columns_measure;
  widget_class->size_allocate = plb_columns_size_allocate;
  widget_class->focus = plb_columns_focus;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
plb_columns_init (PlbColumns *self)
{
}
