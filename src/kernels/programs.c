#include "config.h"

#include "kernels/programs.h"

#include <glib/gi18n.h>
#include <string.h>

#include "capture/contents.h"
#include "catalog/words.h"
#include "kernels/source.h"

#define SOURCE_NOTE "opencl.source."
#define OPTIONS_NOTE "opencl.options."
#define NAMES_IN_TITLE 3

GArray *
plb_cl_programs_list (PlbCapture *capture)
{
  g_autoptr (GPtrArray) keys = plb_capture_dup_note_keys (capture);
  GArray *programs = g_array_new (FALSE, FALSE, sizeof (PlbClProgram));

  for (guint i = 0; i < keys->len; i++)
    if (g_str_has_prefix (keys->pdata[i], SOURCE_NOTE))
      {
        const char *id = (const char *) keys->pdata[i] + strlen (SOURCE_NOTE);
        g_autofree char *options_key = g_strconcat (OPTIONS_NOTE, id, NULL);
        PlbClProgram program = { id, plb_capture_get_note (capture, keys->pdata[i]),
                                 plb_capture_get_note (capture, options_key) };

        g_array_append_val (programs, program);
      }
  return programs;
}

gboolean
plb_cl_program_matches (const PlbClProgram *self, const char *word)
{
  g_auto (GStrv) names = plb_kernel_source_guess_names (self->source);

  return g_str_has_prefix (self->id, word) || g_strv_contains ((const char *const *) names, word);
}

char *
plb_cl_program_dup_title (const PlbClProgram *self)
{
  g_auto (GStrv) names = plb_kernel_source_guess_names (self->source);

  return names[0] != NULL ? plb_join_some ((const char *const *) names, NAMES_IN_TITLE)
                          : g_strdup_printf (_ ("Program %s"), self->id);
}
