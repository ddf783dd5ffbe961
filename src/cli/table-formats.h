/* The ways to print a table on stdout. */
#pragma once

#include "analysis/table.h"

typedef struct
{
  const char *name;
  void (*print) (PlbTable *table, const char *title);
} PlbTableFormat;

/* Ends with a NULL name. */
extern const PlbTableFormat plb_table_formats[];
