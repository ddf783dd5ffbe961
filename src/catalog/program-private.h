#pragma once

#include "catalog/program.h"

/* Of the values that a program has pending at once. */
#define PLB_MAX_STACK 128

typedef struct
{
  PlbOp op;
  double number;
  guint input;
  char *unit; /* nullable: this step ends a definition that gives its unit */
} PlbInstruction;

struct PlbProgram
{
  GArray *steps;     /* PlbInstruction, in postfix order */
  GPtrArray *inputs; /* char *, ending with NULL */
  GArray *spots;     /* PlbSpot, for each input */
};

/* Returns: NAN unless the result and both values are finite */
double plb_op_apply (PlbOp op, double left, double right);
