/* Chooses among an image's sources of unwind rules, and remembers each answer. One thread at a time. */
#pragma once

#include "symbols/locator.h"
#include "symbols/unwind-code.h"

#define PLB_MAX_SITE_RULES 4

typedef enum
{
  PLB_SITE_INTERRUPTED, /* the offset is that of the next instruction to run */
  PLB_SITE_CALLER,      /* it is that of a return address, less 1 */
  PLB_SITE_THUMB_CALLER,
} PlbSiteKind;

typedef struct
{
  gboolean follows_call; /* for a caller */
  guint n_rules;
  PlbRule *rules[PLB_MAX_SITE_RULES]; /* the most trusted first */
} PlbSite;

typedef struct PlbUnwindImage PlbUnwindImage;

/* Returns: (transfer full) (nullable): NULL without a file of code for one of the three architectures */
PlbUnwindImage *plb_unwind_image_new (const PlbImageFiles *files);
void plb_unwind_image_free (PlbUnwindImage *self);

const PlbCode *plb_unwind_image_get_code (PlbUnwindImage *self);
/* Returns: (transfer none): valid for as long as @self lives */
const PlbSite *plb_unwind_image_find_site (PlbUnwindImage *self, guint64 offset, PlbSiteKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbUnwindImage, plb_unwind_image_free)
