/* Steps through the outer levels of a JSON file, and cuts out the values inside them for a parser. So a value
 * that is broken or too large costs that value alone, and a string may be of any length. */
#pragma once

#include "exchange/csv/text-input.h"

#define PLB_JSON_MAX_VALUE_SIZE (32u << 20)
#define PLB_JSON_END (-1)

typedef struct
{
  PlbTextInput *input;
  char *buffer;
  const char *at;
  const char *end;
  guint64 line; /* from 1 */
  /* What was cut out last. It stays empty if that was over its limit. */
  GString *text;
} PlbJsonStream;

void plb_json_stream_init (PlbJsonStream *self, PlbInput *input);
void plb_json_stream_clear (PlbJsonStream *self);

/* Passes over space and commas. Returns: the next byte, or PLB_JSON_END */
int plb_json_stream_peek (PlbJsonStream *self);
/* Returns: whether the next byte was @c, and has been passed */
gboolean plb_json_stream_pass (PlbJsonStream *self, char c);
/* Cuts out the next value, and always moves on. Returns: FALSE if the file ends inside it */
gboolean plb_json_stream_cut_value (PlbJsonStream *self);
/* Inside a string: cuts out its next line, in quotes. Returns: '\n' or '"', whichever ended it, or
 * PLB_JSON_END */
int plb_json_stream_cut_line (PlbJsonStream *self, gsize max_size);
