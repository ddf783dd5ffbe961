/* The lines that Qualcomm's qprof prints with --live. */
#pragma once

#include "core/base.h"

typedef struct
{
  int id;
  int64_t stamp; /* on a clock of qprof's own; -1 if it is not a whole number */
  double value;
  char name[64];
  char unit[24];
} PlbQprofValue;

/* Removes a terminal's colour codes from @line, and turns other control characters into blanks. */
void plb_qprof_clean_line (char *line);
/* A clean line is like "Timestamp:123  Metric ID:4098  QDSP6 Utilization:4.687 Percentage". */
bool plb_qprof_parse_line (const char *line, PlbQprofValue *out);
