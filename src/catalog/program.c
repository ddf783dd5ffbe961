#include <config.h>

#include <glib/gi18n.h>
#include <math.h>

#include "catalog/config.h"
#include "catalog/program-private.h"

#define MAX_STEPS 4096
#define MAX_CHAIN 32

typedef struct
{
  PlbProgram *program;
  const GPtrArray *definitions;
  GPtrArray *chain; /* the ids of the definitions being written in, outermost first */
  PlbSpot spot;     /* of the outermost one's current counter */
  guint height;
  PlbSpot *out_spot;
  GError **error;
} Builder;

static gboolean add_definition (Builder *self, const PlbDefinition *definition);

static void
clear_step (gpointer step)
{
  g_free (((PlbInstruction *) step)->unit);
}

static void
clear_program (gpointer data)
{
  PlbProgram *self = data;

  g_array_unref (self->steps);
  g_ptr_array_unref (self->inputs);
  g_array_unref (self->spots);
}

PlbProgram *
plb_program_ref (PlbProgram *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
plb_program_unref (PlbProgram *self)
{
  g_atomic_rc_box_release_full (self, clear_program);
}

static gboolean
refuse_size (Builder *self)
{
  return plb_expression_fail (self->spot, self->out_spot, self->error,
                              _ ("With the derived counters that it uses, the expression is too large. Use "
                                 "fewer of them, or use them less often."));
}

static gboolean
add_step (Builder *self, PlbInstruction step)
{
  self->height += step.op < PLB_OP_NEGATE;
  self->height -= step.op > PLB_OP_NEGATE;
  g_array_append_val (self->program->steps, step);
  return (self->height <= PLB_MAX_STACK && self->program->steps->len <= MAX_STEPS) || refuse_size (self);
}

static gboolean
refuse_cycle (Builder *self, const char *id)
{
  g_autoptr (GString) path = g_string_new (NULL);

  for (guint i = 0; i < self->chain->len; i++)
    g_string_append_printf (path, "%s → ", (const char *) self->chain->pdata[i]);
  return plb_expression_fail (self->spot, self->out_spot, self->error,
                              _ ("“%s” would depend on itself (%s%s). Give it an id of its own, or use "
                                 "another counter here."),
                              id, path->str, id);
}

static gboolean
add_counter (Builder *self, const char *id)
{
  const PlbDefinition *definition = plb_definitions_find (self->definitions, id);
  GPtrArray *inputs = self->program->inputs;
  guint input = inputs->len;

  if (g_ptr_array_find_with_equal_func (self->chain, id, g_str_equal, NULL))
    return refuse_cycle (self, id);
  if (definition != NULL)
    return self->chain->len < MAX_CHAIN ? add_definition (self, definition) : refuse_size (self);

  if (!g_ptr_array_find_with_equal_func (inputs, id, g_str_equal, &input))
    {
      g_ptr_array_add (inputs, g_strdup (id));
      g_array_append_val (self->program->spots, self->spot);
    }
  return add_step (self, (PlbInstruction){ PLB_OP_COUNTER, .input = input });
}

static gboolean
add_definition (Builder *self, const PlbDefinition *definition)
{
  gboolean is_outermost = self->chain->len == 0;
  g_autoptr (GArray) terms
      = plb_expression_parse (definition->expression != NULL ? definition->expression : "",
                              is_outermost ? self->out_spot : NULL, is_outermost ? self->error : NULL);
  GArray *steps = self->program->steps;

  if (terms == NULL)
    return !is_outermost
           && plb_expression_fail (self->spot, self->out_spot, self->error,
                                   _ ("The expression of “%s” is faulty. Correct that first."),
                                   definition->id);

  g_ptr_array_add (self->chain, definition->id);
  for (guint i = 0; i < terms->len; i++)
    {
      const PlbTerm *term = &g_array_index (terms, PlbTerm, i);

      if (is_outermost && term->op == PLB_OP_COUNTER)
        self->spot = term->spot;
      if (term->op == PLB_OP_COUNTER ? !add_counter (self, term->id)
                                     : !add_step (self, (PlbInstruction){ term->op, term->number }))
        return FALSE;
    }
  g_ptr_array_set_size (self->chain, (int) self->chain->len - 1);

  if (definition->unit != NULL && *definition->unit != '\0')
    {
      PlbInstruction *last = &g_array_index (steps, PlbInstruction, steps->len - 1);

      g_free (last->unit);
      last->unit = g_strdup (definition->unit);
    }
  return TRUE;
}

PlbProgram *
plb_program_new (const PlbDefinition *definition, const GPtrArray *definitions, PlbSpot *out_spot,
                 GError **error)
{
  g_autoptr (PlbProgram) self = g_atomic_rc_box_new0 (PlbProgram);
  g_autoptr (GPtrArray) chain = g_ptr_array_new ();

  self->steps = g_array_new (FALSE, FALSE, sizeof (PlbInstruction));
  g_array_set_clear_func (self->steps, clear_step);
  self->inputs = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->spots = g_array_new (FALSE, FALSE, sizeof (PlbSpot));

  if (!add_definition (&(Builder){ self, definitions, chain, .out_spot = out_spot, .error = error },
                       definition))
    return NULL;
  if (self->inputs->len > 0)
    return g_steal_pointer (&self);

  plb_expression_fail ((PlbSpot){ 0, (int) g_utf8_strlen (definition->expression, -1) }, out_spot, error,
                       _ ("The expression uses no counter, so it has no times. Add one."));
  return NULL;
}

gboolean
plb_programs_check (const GPtrArray *definitions, GError **error)
{
  if (definitions->len > PLB_MAX_DEFINITIONS)
    {
      g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID,
                   _ ("There are over %d derived counters. Use fewer."), PLB_MAX_DEFINITIONS);
      return FALSE;
    }

  /* Syntax comes first, so that the blame falls on a faulty counter and not on one that uses it. */
  for (guint i = 0; i < definitions->len; i++)
    {
      const PlbDefinition *definition = definitions->pdata[i];
      g_autoptr (GArray) terms = plb_expression_parse (definition->expression, NULL, error);

      if (terms == NULL)
        return plb_definition_blame (definition, error);
    }
  for (guint i = 0; i < definitions->len; i++)
    {
      g_autoptr (PlbProgram) program = plb_program_new (definitions->pdata[i], definitions, NULL, error);

      if (program == NULL)
        return plb_definition_blame (definitions->pdata[i], error);
    }
  return TRUE;
}

gboolean
plb_program_equal (const PlbProgram *a, const PlbProgram *b)
{
  if (a->steps->len != b->steps->len
      || !g_strv_equal (plb_program_get_inputs (a), plb_program_get_inputs (b)))
    return FALSE;

  for (guint i = 0; i < a->steps->len; i++)
    {
      const PlbInstruction *first = &g_array_index (a->steps, PlbInstruction, i);
      const PlbInstruction *second = &g_array_index (b->steps, PlbInstruction, i);

      if (first->op != second->op || first->number != second->number || first->input != second->input
          || g_strcmp0 (first->unit, second->unit) != 0)
        return FALSE;
    }
  return TRUE;
}

const char *const *
plb_program_get_inputs (const PlbProgram *self)
{
  return (const char *const *) self->inputs->pdata;
}

PlbSpot
plb_program_locate_input (const PlbProgram *self, guint input)
{
  return g_array_index (self->spots, PlbSpot, input);
}

double
plb_op_apply (PlbOp op, double left, double right)
{
  double value = NAN;

  /* Else min() would pass over a gap, and 1 / (1 / 0) would be 0. */
  if (!isfinite (left) || !isfinite (right))
    return NAN;

  if (op == PLB_OP_ADD || op == PLB_OP_SUBTRACT)
    value = op == PLB_OP_ADD ? left + right : left - right;
  else if (op == PLB_OP_MIN || op == PLB_OP_MAX)
    value = op == PLB_OP_MIN ? MIN (left, right) : MAX (left, right);
  else if (op == PLB_OP_MULTIPLY)
    value = left * right;
  else if (right != 0)
    value = left / right;
  return isfinite (value) ? value : NAN;
}

double
plb_program_run (const double *inputs, gpointer program)
{
  const GArray *steps = ((const PlbProgram *) program)->steps;
  double below[PLB_MAX_STACK];
  double top = 0;
  guint height = 0;

  for (guint i = 0; i < steps->len; i++)
    {
      const PlbInstruction *step = &g_array_index (steps, PlbInstruction, i);

      if (step->op < PLB_OP_NEGATE)
        {
          below[height++] = top;
          top = step->op == PLB_OP_NUMBER ? step->number : inputs[step->input];
        }
      else if (step->op == PLB_OP_NEGATE)
        top = -top;
      else if (height > 0)
        top = plb_op_apply (step->op, below[--height], top);
    }
  /* Adding 0 turns -0 into 0. */
  return top + 0.0;
}
