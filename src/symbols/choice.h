/* The best files so far for one image, out of those that are offered. One thread at a time. */
#pragma once

#include "symbols/locator.h"

typedef enum
{
  PLB_OFFER_UNREADABLE, /* absent, or not ELF */
  PLB_OFFER_WRONG,      /* another build */
  PLB_OFFER_RIGHT,
} PlbVerdict;

/* Set `image` in a zeroed struct to begin. It owns its strings. */
typedef struct
{
  const PlbImage *image;
  char *code;
  char *debug;
  char *origin;
  PlbDetail detail; /* of `debug` */
  gboolean is_guess;
  char *refusal; /* nullable: a sentence on the last wrong file */
} PlbChoice;

/* Takes the file at @path for its code or its symbols, if it is the image's, and better than those before.
 * @origin names it for people. @is_certain: it is known to be the image, which matters without a build id. */
PlbVerdict plb_choice_offer (PlbChoice *self, const char *path, const char *origin, gboolean is_certain);
/* Returns: (transfer full) (nullable): the name that the code gives for its separate debug file */
char *plb_choice_dup_debug_link (const PlbChoice *self);
void plb_choice_clear (PlbChoice *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbChoice, plb_choice_clear)
