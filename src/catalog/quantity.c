/* Works out from a program's steps whether its result accumulates, and its unit. */
#include <string.h>

#include "catalog/program-private.h"

/* What is known of a value without running the program. */
typedef struct
{
  gboolean is_constant;
  double factor; /* a constant's value; else what the value has been multiplied by since it was in `unit` */
  int degree;    /* how many times it is "per second": 1 for a count, 0 for a gauge or a ratio of counts */
  gboolean is_mixed; /* a count was added to or compared with something that is not one */
  const char *unit;  /* NULL if it is not evident */
  gboolean is_ratio; /* of two values in one unit */
} Shape;

static gboolean
has_unit (const Shape *shape, const char *unit)
{
  return shape->unit != NULL && unit != NULL && g_str_equal (shape->unit, unit);
}

static Shape
shape_sum (Shape left, Shape right)
{
  if (left.is_constant)
    return shape_sum (right, left);

  /* Zero is zero over any length of time, so max(a - b, 0) still has a total. */
  if (right.is_constant)
    left.is_mixed |= left.degree != 0 && right.factor != 0;
  else if (left.degree != right.degree)
    left = (Shape){ .factor = 1, .is_mixed = TRUE };
  else
    {
      left.is_mixed |= right.is_mixed;
      left.is_ratio &= right.is_ratio;
      if (!has_unit (&left, right.unit) || left.factor != right.factor)
        left = (Shape){ .factor = 1, .degree = left.degree, .is_mixed = left.is_mixed };
    }
  return left;
}

static Shape
shape_product (PlbOp op, Shape left, Shape right)
{
  gboolean divides = op == PLB_OP_DIVIDE;
  Shape shape = {
    .factor = plb_op_apply (op, left.factor, right.factor),
    .degree = left.degree + (divides ? -right.degree : right.degree),
    .is_mixed = left.is_mixed || right.is_mixed,
  };

  if (right.is_constant || (left.is_constant && !divides))
    {
      shape.unit = (right.is_constant ? left : right).unit;
      shape.is_ratio = (right.is_constant ? left : right).is_ratio;
    }
  else if (divides && has_unit (&left, right.unit))
    {
      shape.unit = "";
      shape.is_ratio = left.degree == right.degree;
    }
  else if (has_unit (&right, ""))
    shape.unit = left.unit;
  else if (!divides && has_unit (&left, ""))
    shape.unit = right.unit;
  else if (!divides
           && ((has_unit (&left, "V") && has_unit (&right, "A"))
               || (has_unit (&left, "A") && has_unit (&right, "V"))))
    shape.unit = "W";
  return shape;
}

static Shape
combine (PlbOp op, Shape left, Shape right)
{
  if (left.is_constant && right.is_constant)
    return (Shape){ TRUE, plb_op_apply (op, left.factor, right.factor) };
  return op == PLB_OP_MULTIPLY || op == PLB_OP_DIVIDE ? shape_product (op, left, right)
                                                      : shape_sum (left, right);
}

/* process.cpu_time / 1e7 in % is a level, and a total of it would mean nothing. */
static gboolean
is_unit_of_level (const char *unit)
{
  return strchr (unit, '%') != NULL || g_str_has_suffix (unit, "/s") || g_str_has_suffix (unit, "Hz")
         || g_strv_contains ((const char *[]){ "W", "mW", "A", "mA", "fps", NULL }, unit);
}

static Shape
give_unit (Shape shape, const char *unit)
{
  if (is_unit_of_level (unit))
    return (Shape){ .factor = 1, .unit = unit };
  return (Shape){ .factor = 1, .degree = shape.degree, .is_mixed = shape.is_mixed, .unit = unit };
}

PlbQuantity
plb_program_describe (const PlbProgram *self, const PlbQuantity *inputs)
{
  Shape below[PLB_MAX_STACK];
  Shape top = { 0 };
  guint height = 0;
  const char *given_unit = NULL;

  for (guint i = 0; i < self->steps->len; i++)
    {
      const PlbInstruction *step = &g_array_index (self->steps, PlbInstruction, i);

      if (step->op < PLB_OP_NEGATE)
        below[height++] = top;
      if (step->op == PLB_OP_NUMBER)
        top = (Shape){ TRUE, step->number };
      else if (step->op == PLB_OP_COUNTER)
        top = (Shape){ FALSE, 1, inputs[step->input].accumulates, .unit = inputs[step->input].unit };
      else if (step->op == PLB_OP_NEGATE)
        top.factor = top.is_constant ? -top.factor : top.factor;
      else if (height > 0)
        top = combine (step->op, below[--height], top);

      given_unit = step->unit;
      if (given_unit != NULL)
        top = give_unit (top, given_unit);
    }

  PlbQuantity result = { top.degree == 1 && !top.is_mixed, "" };
  if (given_unit != NULL)
    result.unit = given_unit;
  else if (top.is_ratio && top.degree == 0 && top.factor == 100)
    result.unit = "%";
  else if (top.unit != NULL && top.factor == 1 && (top.degree == 0 || result.accumulates))
    result.unit = top.unit;
  return result;
}
