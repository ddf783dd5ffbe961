/* One page of a track's summary tree. A leaf holds points or events. A branch has up to four pages under it,
 * and for each of them a row of nodes that summarise it. Times are the device's.
 *
 * A node folds neighbours together while it stays within a 64th of its page's time. So a page need be read
 * only when it is over 64 pixels wide, however unevenly its data is spaced. */
#pragma once

#include <math.h>

#include "capture/capture.h"
#include "capture/store.h"
#include "format/counters.h"

/* Times from a file are clamped to this, so that sums and differences of two cannot overflow. */
#define PLB_TIME_LIMIT (G_GINT64_CONSTANT (1) << 60)
#define PLB_NS_PER_SECOND 1e9

#define PLB_PAGE_FANOUT 4
#define PLB_NODES_PER_CHILD 64
/* A frame reads more nodes than the nearer caches hold, so its loops ask for them this far ahead. */
#define PLB_PREFETCH_NODES 12
/* A page with more names than this has no totals. */
#define PLB_PAGE_MAX_TOTALS 256

static inline gint64
plb_clamp_time (gint64 time_ns)
{
  return CLAMP (time_ns, -PLB_TIME_LIMIT, PLB_TIME_LIMIT);
}

typedef enum
{
  PLB_PAGE_GAUGE,
  PLB_PAGE_ACCUMULATING,
  PLB_PAGE_EVENTS,
} PlbPageKind;

/* Of a counter, a run of segments: a segment lies between two points, and has the value of the first for a
 * gauge, and of the second for an accumulating counter. Otherwise, one or more events. */
typedef struct
{
  gint64 start_ns;
  gint64 end_ns;
  gint64 covered_ns; /* by segments with a value, or by the events together */
  guint64 count;     /* of events, or of the segments that begin with a value */
  union
  {
    struct
    {
      double min; /* above max when nothing is covered */
      double max;
      double sum; /* of counts, or of a gauge's values times their nanoseconds */
    };
    /* Of the longest event, or the gravest. */
    struct
    {
      gint64 longest_ns;
      guint64 number;
      const char *name;
    };
  };
  guint32 name_hash;
  guint8 level;
  guint8 is_open;
} PlbNode;

/* The events of one name. */
typedef struct
{
  const char *name;
  guint64 count;
  gint64 total_ns;
  gint64 min_ns;
  gint64 max_ns;
  gint64 longest_start_ns;
} PlbTotal;

/* Some of a page's nodes, which together summarise the page at `ref`. */
typedef struct
{
  PlbRef ref;
  guint first;
  guint n_nodes;
  PlbNode whole;
  gint64 blur_ns; /* the width of the widest node that hides any detail */
} PlbChild;

typedef struct
{
  PlbPageKind kind;
  guint level; /* 0 for a leaf */

  GArray *points; /* PlbCounterPoint, in a counter's leaf. Its last is the next leaf's first. */
  GArray *events; /* PlbNode, in other leaves */

  /* A leaf has no children, but children[0] describes its own nodes. These are finer than its parent's, and
   * are never stored; they are there once the leaf has been read back. */
  GArray *nodes;
  guint n_children;
  PlbChild children[PLB_PAGE_FANOUT];

  /* Once read back, the same again with half as many nodes, so that a pixel never takes more than two. */
  GArray *coarse_nodes;
  PlbChild coarse[PLB_PAGE_FANOUT];

  GArray *totals; /* PlbTotal; nullable: of all the events under a branch */
  GStringChunk *names;
  gsize names_size;
} PlbPage;

/* Pages are counted by reference, atomically; one that was read back never changes. */
PlbPage *plb_page_new (PlbPageKind kind, guint level);
PlbPage *plb_page_ref (PlbPage *self);
void plb_page_unref (PlbPage *self);
gsize plb_page_get_size (const PlbPage *self);

/* Returns: a copy that lives as long as the page */
const char *plb_page_keep_name (PlbPage *self, const char *name);
/* Makes @child, which is stored at @ref, the page's next child. */
void plb_page_add_child (PlbPage *self, const PlbPage *child, PlbRef ref);
/* Works out `whole` and `blur_ns` of each child from its nodes. */
void plb_page_describe_children (PlbPage *self);
/* Adds the nodes that are not stored: a leaf's own, and the coarse ones. */
void plb_page_summarise (PlbPage *self);

/* Returns: (nullable): the fewest of the page's nodes that show @child to within @resolution_ns; NULL if only
 * what lies under them can */
const PlbNode *plb_page_choose_nodes (const PlbPage *self, const PlbChild *child, gint64 resolution_ns,
                                      guint *out_count);

void plb_total_merge (PlbTotal *self, const PlbTotal *other);

/* Sums from a file may be anything, and millions of slices may overlap. */
static inline gint64
plb_add_times (gint64 a, gint64 b)
{
  return MIN (a + b, 2 * PLB_TIME_LIMIT);
}

static inline void
plb_node_merge_counts (PlbNode *self, const PlbNode *other)
{
  self->end_ns = other->end_ns;
  self->covered_ns = plb_add_times (self->covered_ns, other->covered_ns);
  self->count += other->count;
  self->min = MIN (self->min, other->min);
  self->max = MAX (self->max, other->max);
  self->sum += other->sum;
}

static inline void
plb_node_merge_events (PlbNode *self, const PlbNode *other)
{
  self->start_ns = MIN (self->start_ns, other->start_ns);
  self->end_ns = MAX (self->end_ns, other->end_ns);
  self->covered_ns = plb_add_times (self->covered_ns, other->covered_ns);
  self->count += other->count;
  if (other->level > self->level || other->longest_ns > self->longest_ns)
    {
      self->longest_ns = other->longest_ns;
      self->number = other->number;
      self->name = other->name;
      self->name_hash = other->name_hash;
      self->level = other->level;
      self->is_open = other->is_open;
    }
}

/* Returns: the segment from @point to the one after it */
static inline PlbNode
plb_node_of_segment (const PlbCounterPoint *point, gboolean accumulates)
{
  gint64 length_ns = point[1].time_ns - point[0].time_ns;
  double value = point[accumulates].value;
  PlbNode node
      = { point[0].time_ns, point[1].time_ns, 0, !isnan (point[0].value), { { INFINITY, -INFINITY } } };

  if (!isnan (value))
    {
      node.covered_ns = length_ns;
      node.min = node.max = accumulates ? value * PLB_NS_PER_SECOND / (double) length_ns : value;
      node.sum = accumulates ? value : value * (double) length_ns;
    }
  return node;
}

static inline PlbCounterPoint
plb_convert_point (const PlbPoint *point)
{
  double value = NAN;

  if (point->type == PLB_POINT_INT)
    value = (double) point->integer;
  else if (point->type == PLB_POINT_DOUBLE && isfinite (point->real))
    value = point->real;
  return (PlbCounterPoint){ plb_clamp_time (point->time_ns), value };
}

/* Returns: how many of @points come before @time_ns */
guint plb_count_points_before (const GArray *points, gint64 time_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbPage, plb_page_unref)
