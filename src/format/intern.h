/* Numbers distinct runs of bytes from 0, in order of first appearance. All zeros is an empty table. */
#pragma once

#include "format/bytes.h"

typedef struct PlbInternSlot PlbInternSlot;

typedef struct
{
  PlbBuffer entries; /* each as a block, in order; `failed` when memory ran out */
  uint32_t count;
  /*< private >*/
  uint32_t n_slots;
  PlbInternSlot *slots;
} PlbInternTable;

uint32_t plb_intern (PlbInternTable *self, const void *data, size_t size);
/* Empties the table, but keeps its memory. */
void plb_intern_table_reset (PlbInternTable *self);
void plb_intern_table_clear (PlbInternTable *self);
