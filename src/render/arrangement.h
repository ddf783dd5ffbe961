/* What the user has changed about a timeline's rows, by their keys. It outlasts the charts, and keeps keys
 * that name none, since a recording's tracks arrive late and derived ones come and go. */
#pragma once

#include "render/charts.h"

typedef struct
{
  gboolean hidden;
  int folded; /* TRUE, FALSE, or -1 for as the row is at first */
  int height; /* 0 for the natural one */
  int style;  /* a PlbStyle, or -1 for the usual one */
} PlbRowChoices;

typedef struct
{
  GPtrArray *order;  /* keys. Among their siblings these come first, in this order */
  GPtrArray *pinned; /* keys, from the top down */
  GHashTable *rows;  /* key -> PlbRowChoices */
} PlbArrangement;

void plb_arrangement_init (PlbArrangement *self);
void plb_arrangement_clear (PlbArrangement *self);

PlbRowChoices plb_arrangement_get (const PlbArrangement *self, const char *key);
/* Returns: (transfer none): to change */
PlbRowChoices *plb_arrangement_edit (PlbArrangement *self, const char *key);

/* For `order` and `pinned`. */
gboolean plb_keys_contain (GPtrArray *keys, const char *key);
void plb_keys_remove (GPtrArray *keys, const char *key);
/* Adds a copy of @key, or moves it to the end. */
void plb_keys_put_last (GPtrArray *keys, const char *key);

/* Returns: (transfer full): equal arrangements give equal text */
char *plb_arrangement_to_json (const PlbArrangement *self);
/* Replaces everything with what it understands of @json (nullable). */
void plb_arrangement_load (PlbArrangement *self, const char *json);
