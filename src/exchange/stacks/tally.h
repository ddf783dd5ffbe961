/* Adds up the samples of an export that have one key. Keys are handed over in batches, so that memory is
 * bounded; one key may then be in several. */
#pragma once

#include "analysis/profile.h"
#include "exchange/formats.h"
#include "exchange/walk/walk.h"

typedef struct
{
  PlbCost cost;
  guint hash;
  guint length;
  guint32 key[];
} PlbTallyEntry;

typedef struct
{
  /* Returns: the length of the key that it put in @out_key, which has room for the frames and 4 more */
  guint (*make_key) (const PlbWalkSample *sample, guint32 *out_key, gpointer user_data);
  /* @entries: (element-type PlbTallyEntry): in the order of first use; it may sort them */
  gboolean (*take_batch) (GPtrArray *entries, gpointer user_data, GError **error);
} PlbTallier;

/* In bytes. Only tests change it. */
extern gsize plb_tally_batch_size;

/* It is an error if there are no samples; nothing was handed over then. */
gboolean plb_tally (const PlbExport *export, const PlbTallier *tallier, gpointer user_data, GError **error);
gboolean plb_tally_refuse_nothing (GError **error);
