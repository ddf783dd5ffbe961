/* The columns for self and total, which several of a profile's tables have. */
#pragma once

#include "analysis/profile.h"

#define PLB_N_COST_COLUMNS 7
#define PLB_COST_COLUMNS                                                                                     \
  { "self", N_ ("Self"), PLB_COLUMN_INTEGER, 8 }, { "total", N_ ("Total"), PLB_COLUMN_INTEGER, 8 },          \
      { "self_weight", NULL, PLB_COLUMN_INTEGER }, { "total_weight", NULL, PLB_COLUMN_INTEGER },             \
      { "weight_unit", NULL, PLB_COLUMN_TEXT }, { "self_percent", N_ ("Self %"), PLB_COLUMN_REAL, 7 },       \
  {                                                                                                          \
    "total_percent", N_ ("Total %"), PLB_COLUMN_REAL, 7                                                      \
  }

void plb_profile_fill_costs (PlbProfile *profile, PlbCost own, PlbCost total, PlbCell *out_cells);
