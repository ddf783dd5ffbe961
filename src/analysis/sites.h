/* What the frames of samples stand for, once symbols are applied. It is not thread-safe. */
#pragma once

#include "analysis/profile.h"
#include "capture/sample-block.h"

/* One function's part in a stack. An instruction has a step for each function that is inlined there. */
typedef struct
{
  guint32 function;
  guint32 instruction;
  const PlbSourceFrame *source; /* NULL without a name */
} PlbStep;

/* The steps that one frame gives, outermost first. There is at least one. */
typedef struct
{
  guint32 first_step;
  guint32 n_steps;
  PlbCost self;
} PlbSite;

typedef struct
{
  GArray *sites;        /* PlbSite */
  GArray *steps;        /* PlbStep */
  GArray *functions;    /* PlbFunction */
  GArray *instructions; /* PlbSymbol; all but the offset is 0 for one without a symbol */
  /*< private >*/
  PlbCapture *capture;
  GHashTable *tables;
  GStringChunk *strings;
  GHashTable *site_numbers;
  GHashTable *linked_numbers;
  GHashTable *function_numbers;
} PlbSites;

void plb_sites_init (PlbSites *self, PlbCapture *capture);
void plb_sites_clear (PlbSites *self);

/* Returns: @frame's site, which is added if it is new */
guint32 plb_sites_find (PlbSites *self, const PlbBlockFrame *frame);
/* Ends the finding, and frees what only that needs. */
void plb_sites_seal (PlbSites *self);

static inline const PlbStep *
plb_sites_get_steps (const PlbSites *self, const PlbSite *site)
{
  return &g_array_index (self->steps, PlbStep, site->first_step);
}

static inline const PlbStep *
plb_sites_get_last_step (const PlbSites *self, const PlbSite *site)
{
  return plb_sites_get_steps (self, site) + site->n_steps - 1;
}
