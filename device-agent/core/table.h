/* A hash table from numbers to pointers. All zeros is an empty table. */
#pragma once

#include "core/base.h"

typedef struct PlbTableSlot PlbTableSlot;

typedef struct
{
  size_t count;
  /*< private >*/
  size_t n_slots;
  PlbTableSlot *slots;
} PlbNumberTable;

/* Returns: (nullable) */
void *plb_table_get (const PlbNumberTable *self, uint64_t key);
/* Adds or replaces. @value must not be NULL. */
void plb_table_set (PlbNumberTable *self, uint64_t key, void *value);

/* Returns: whether to keep @value; if not, the function frees it */
typedef bool (*PlbKeepFunc) (void *value, void *user_data);

/* Visits every value, and removes those that are not kept. */
void plb_table_sift (PlbNumberTable *self, PlbKeepFunc keep, void *user_data);
void plb_table_clear (PlbNumberTable *self, void (*free_value) (void *value));
