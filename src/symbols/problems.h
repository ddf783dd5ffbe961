/* The words for why an image lacks symbols. A result's text lives in @texts; its code is "" for no problem.
 */
#pragma once

#include "symbols/locator.h"

#define PLB_PROBLEM_UNVERIFIED "image-unverified"
#define PLB_PROBLEM_WRONG_BUILD "wrong-build-id"

/* What went wrong on the way to an image's files. All are nullable. */
typedef struct
{
  char *refusal;        /* a sentence on a file of another build */
  gboolean is_own_path; /* that file is at the image's own path */
  GError *download;     /* why the device did not give it; a G_FILE_ERROR is the image cache's */
  const char *server;   /* why debuginfod was given up on */
  char *alt;            /* the name of a dwz file that was not found */
  gboolean is_imported; /* so there is no device */
  char *namesake;       /* then, a sentence on why the file at its own path was passed over */
} PlbSetbacks;

void plb_setbacks_clear (PlbSetbacks *self);

PlbWarning plb_problem_of_search (const PlbImage *image, const PlbImageFiles *files,
                                  const PlbSetbacks *setbacks, GStringChunk *texts);
/* For a kallsyms or a perf map that names nothing. */
PlbWarning plb_problem_of_empty_list (const PlbImage *image, GStringChunk *texts);
/* Why such an image has neither source nor disassembly. Its text is static. */
PlbWarning plb_problem_of_only_names (void);
PlbWarning plb_problem_of_refusal (GStringChunk *texts, const char *sentence);
/* @code and @fix must be static. */
PlbWarning plb_problem_new (GStringChunk *texts, const char *code, const char *fix, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
