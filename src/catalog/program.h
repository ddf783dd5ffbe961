/* A derived counter made ready to run: its expression, with those of the derived counters that it uses
 * written in, so that all its inputs are recorded counters. It never changes, so any thread may use it. */
#pragma once

#include "catalog/definition.h"
#include "catalog/expression.h"

typedef struct PlbProgram PlbProgram;

/* Any id that is not in @definitions (nullable) is an input. @definition stands in for its namesake there.
 * @out_spot: (optional): what is at fault in @definition's expression. Returns: (transfer full) (nullable) */
PlbProgram *plb_program_new (const PlbDefinition *definition, const GPtrArray *definitions, PlbSpot *out_spot,
                             GError **error);
PlbProgram *plb_program_ref (PlbProgram *self);
void plb_program_unref (PlbProgram *self);

gboolean plb_program_equal (const PlbProgram *a, const PlbProgram *b);

/* Returns: (transfer none): the inputs' ids, of which there is at least one, and then NULL */
const char *const *plb_program_get_inputs (const PlbProgram *self);
/* Returns: where the expression first names an input, or the derived counter that brings it in */
PlbSpot plb_program_locate_input (const PlbProgram *self, guint input);

/* A PlbFormula, whose user data is the program. Returns: NAN if an input is NAN or a divisor 0 */
double plb_program_run (const double *inputs, gpointer program);

typedef struct
{
  gboolean accumulates;
  const char *unit;
} PlbQuantity;

/* Returns: what the result is, given what the inputs are. The unit is static, or borrowed from @self or
 * @inputs; it is "" unless the definition gives one or it is evident. */
PlbQuantity plb_program_describe (const PlbProgram *self, const PlbQuantity *inputs);

/* Checks that each of @definitions makes a program. The message names the one that does not. */
gboolean plb_programs_check (const GPtrArray *definitions, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbProgram, plb_program_unref)
