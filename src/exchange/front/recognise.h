/* Telling what a file is. Messages give the cause and the fix, but do not name the file. */
#pragma once

#include "exchange/formats.h"

typedef enum
{
  PLB_CONTENT_UNKNOWN,
  PLB_CONTENT_REFUSED, /* known, but not read */
  PLB_CONTENT_ARCHIVE,
  PLB_CONTENT_CSV,
  PLB_CONTENT_TRACE,
  PLB_CONTENT_CAPTURE,
} PlbContentKind;

typedef struct
{
  PlbContentKind kind;
  const PlbImporter *importer; /* of a trace */
  const char *refusal;         /* of the first two kinds */
  gboolean is_guess;           /* CSV by another name, as prose may seem to be */
} PlbContent;

/* Only peeks. @name counts just for closed formats, and for CSV that does not look it. */
PlbContent plb_recognise (PlbInput *input, const char *name);

/* Returns: (nullable): why a folder or an archive that holds a file called @name is not read */
const char *plb_explain_bundle (const char *name);

/* Returns: (nullable) */
const PlbImporter *plb_importer_find (const char *name);
