/* Arithmetic over counters: `+ - * /`, min(), max(), brackets, numbers and counter ids. docs/templates.md has
 * the rules. An expression never changes, so any thread may read it. Errors are PLB_CONFIG_ERROR_INVALID. */
#pragma once

#include <glib.h>

/* Some characters (not bytes) of an expression, counted from 0; messages count from 1. The end of the text is
 * a spot of length 0. */
typedef struct
{
  int start; /* -1 for none */
  int length;
} PlbSpot;

/* Returns: (transfer full): @id as an expression spells it, which is in quotes if it has to be */
char *plb_expression_quote (const char *id);

typedef enum
{
  PLB_OP_NUMBER,
  PLB_OP_COUNTER,
  PLB_OP_NEGATE,
  /* The rest take two values. */
  PLB_OP_ADD,
  PLB_OP_SUBTRACT,
  PLB_OP_MULTIPLY,
  PLB_OP_DIVIDE,
  PLB_OP_MIN,
  PLB_OP_MAX,
} PlbOp;

typedef struct
{
  PlbOp op;
  double number;
  char *id;     /* of a counter */
  PlbSpot spot; /* of a counter */
} PlbTerm;

/* @out_spot: (optional): what is at fault. Returns: (transfer full) (nullable) (element-type PlbTerm): the
 * terms in postfix order */
GArray *plb_expression_parse (const char *text, PlbSpot *out_spot, GError **error);

/* Returns: (transfer full): the counters that @text names; none if it is faulty */
GStrv plb_expression_list_ids (const char *text);

/* Sets an error whose message begins with @spot's position, and @out_spot (optional). Returns: FALSE */
gboolean plb_expression_fail (PlbSpot spot, PlbSpot *out_spot, GError **error, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
