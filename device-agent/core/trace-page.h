/* The pages that tracefs hands out through trace_pipe_raw, and the descriptions of what is in them. */
#pragma once

#include "core/base.h"

typedef struct
{
  size_t offset;
  size_t size;
} PlbTraceField;

/* Finds @name in the text of a `format` or `header_page` file, which is nullable. */
bool plb_trace_field_find (const char *format, const char *name, PlbTraceField *out_field);
/* Returns: the field's number, or 0 if the record is too short */
uint64_t plb_trace_field_read (PlbTraceField field, const uint8_t *record, size_t size);

/* Goes through one page's records. */
typedef struct
{
  int64_t time_ns; /* of the record in hand; at first, of the page */
  uint64_t n_lost; /* records before this page; 1 if their number is not known */
  const uint8_t *record;
  size_t size;
  /*< private >*/
  const uint8_t *next;
  size_t left;
} PlbTracePage;

/* @commit: that field of `header_page`, which is as wide as the kernel's long. The page borrows @data. */
PlbTracePage plb_trace_page_over (const uint8_t *data, size_t size, PlbTraceField commit);
/* Returns: false at the end, or at anything malformed */
bool plb_trace_page_next (PlbTracePage *self);
