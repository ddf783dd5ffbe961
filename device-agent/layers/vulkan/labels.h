/* The debug labels that are open on a queue. Deeper ones than it holds are counted, so that they close. */
#pragma once

#include "layers/vulkan/array.h"

#define PLB_MAX_LABELS 16

typedef struct
{
  uint32_t depth;
  char names[PLB_MAX_LABELS][PLB_MAX_TEXT + 1];
} PlbLabelStack;

typedef struct
{
  PlbLabelStack of_queue;
  PlbLabelStack of_commands; /* within those */
} PlbLabels;

/* @name: (nullable) */
void plb_label_stack_push (PlbLabelStack *self, const char *name);
void plb_label_stack_pop (PlbLabelStack *self);
/* Adds to @text the innermost label, and all of them if there are several. Each number is 0 for none. */
void plb_labels_describe (const PlbLabels *self, PlbArray *text, uint32_t *out_label, uint32_t *out_labels);
