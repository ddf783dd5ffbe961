#include "config.h"

#include "symbols/naming.h"

#include <glib/gi18n.h>

#include "capture/symbol-table.h"
#include "symbols/image-kind.h"
#include "symbols/problems.h"

typedef struct
{
  PlbCapture *capture;
  const PlbImageUse *use;
  const PlbImageFiles *files;
  PlbResolver *resolver;
  PlbImageState old;
  PlbSymbolTable *stored;
  PlbSymbolTable *table;
  gboolean is_changed;
  guint n_unnamed;
  guint n_passed; /* of the stored symbols */
  GStringChunk *texts;
} Naming;

static guint
rank (const PlbSymbol *symbol)
{
  return symbol->n_frames == 0 ? 0 : symbol->frames[0].file[0] == '\0' ? 1 : 2;
}

static gboolean
is_same_symbol (const PlbSymbol *a, const PlbSymbol *b)
{
  if (a->start != b->start || a->size != b->size || a->return_place != b->return_place
      || a->n_frames != b->n_frames)
    return FALSE;
  for (guint i = 0; i < a->n_frames; i++)
    if (a->frames[i].line != b->frames[i].line || !g_str_equal (a->frames[i].file, b->frames[i].file)
        || !g_str_equal (a->frames[i].function, b->frames[i].function))
      return FALSE;
  return TRUE;
}

/* Whether the files have their functions elsewhere than the stored ones are, as another build would. */
static gboolean
contradicts_stored (Naming *self)
{
  for (guint i = 0; i < self->use->offsets->len; i++)
    {
      guint64 offset = g_array_index (self->use->offsets, guint64, i);
      PlbSymbol old;
      PlbSymbol new;

      if (plb_symbol_table_find (self->stored, offset, &old) && old.size > 0
          && plb_resolver_find (self->resolver, offset, &new)
          && (new.start != old.start || new.size != old.size))
        return TRUE;
    }
  return FALSE;
}

/* An import may have brought names for offsets that are in no sample, such as those of slices' stacks. */
static void
keep_stored_before (Naming *self, guint64 limit)
{
  guint64 offset;
  PlbSymbol symbol;

  for (; plb_symbol_table_get_offset (self->stored, self->n_passed, &offset) && offset <= limit;
       self->n_passed++)
    if (offset < limit && plb_symbol_table_find (self->stored, offset, &symbol))
      plb_symbol_table_add (self->table, &symbol);
}

static void
name_offset (Naming *self, guint64 offset, PlbUnwinder *unwinder, gboolean wins_ties)
{
  PlbSymbol old = { offset };
  PlbSymbol new;

  keep_stored_before (self, offset);
  if (!plb_symbol_table_find (self->stored, offset, &old))
    old = (PlbSymbol){ offset };
  plb_resolver_find (self->resolver, offset, &new);

  PlbSymbol best = rank (&new) + wins_ties > rank (&old) ? new : old;
  best.return_place = old.return_place;
  if (best.return_place == PLB_RETURN_UNKNOWN && self->files->code != NULL)
    best.return_place = plb_unwinder_find_return (unwinder, (PlbFrame){ self->use->image, offset });

  self->is_changed |= !is_same_symbol (&best, &old);
  self->n_unnamed += best.n_frames == 0;
  if (best.n_frames > 0 || best.return_place != PLB_RETURN_UNKNOWN)
    plb_symbol_table_add (self->table, &best);
}

/* Returns: what is wrong with files that were found */
static PlbWarning
review (Naming *self, PlbDetail detail)
{
  const PlbImage *image = self->use->image;
  const char *add = _ ("Add the folder of an unstripped build or its debug file, with --symbols FOLDER.");

  if (self->files->list != NULL && detail == PLB_DETAIL_NONE)
    return plb_problem_of_empty_list (image, self->texts);
  /* Even a fresh list lacks a few stubs and trampolines. */
  if (self->files->list != NULL && self->n_unnamed > self->use->offsets->len / 100)
    return plb_problem_new (self->texts, "names-incomplete",
                            _ ("If its symbols were downloaded long after the capture, record again and "
                               "download them at once."),
                            _ ("%s does not name %u of the %u sampled addresses."), self->files->origin,
                            self->n_unnamed, self->use->offsets->len);
  if (plb_resolver_has_bad_dwarf (self->resolver))
    return plb_problem_new (
        self->texts, "debug-info-unreadable",
        _ ("If it is compressed with zstd, run “objcopy --decompress-debug-sections” on it. "
           "Otherwise it is damaged: build it again."),
        _ ("%s has no source lines, because the DWARF in %s cannot be read."), image->name,
        self->files->origin);
  /* Every system has stripped libraries, and a warning on every capture would not be read. */
  if (detail <= PLB_DETAIL_EXPORTS && self->n_unnamed > 0 && !plb_image_is_system (image))
    return plb_problem_new (self->texts, "image-stripped", add,
                            _ ("%s is stripped, so only the functions that it exports have names."),
                            image->path);
  return (PlbWarning){ "", "", "" };
}

static gboolean
is_refusal (const PlbWarning *problem)
{
  return g_str_equal (problem->code, PLB_PROBLEM_WRONG_BUILD);
}

static PlbImageState
choose_state (Naming *self, PlbDetail detail)
{
  const PlbImageFiles *files = self->files;
  PlbImageState state
      = { self->use->image, detail, files->problem, detail > PLB_DETAIL_NONE ? files->origin : "" };

  /* A rebuild, an upgrade or a colleague's system takes nothing from the names that are stored. */
  if (*state.problem.code == '\0' || (files->is_replaced && self->old.detail > PLB_DETAIL_NONE))
    state.problem = review (self, detail);
  if (detail > self->old.detail)
    return state;
  /* What the device answered then says more than that it was not asked now. */
  if (self->old.detail == PLB_DETAIL_NONE)
    return files->may_download || !g_str_equal (state.problem.code, self->old.problem.code)
                   || is_refusal (&state.problem)
               ? state
               : self->old;

  /* What is stored is as good. A refusal is about the files of one search. */
  PlbImageState kept = self->old;
  if (is_refusal (&state.problem) || (detail == self->old.detail && !files->is_guess))
    kept.problem = state.problem;
  else if (is_refusal (&kept.problem))
    kept.problem = (PlbWarning){ "", "", "" };
  if (self->is_changed && detail == self->old.detail)
    kept.origin = state.origin;
  return kept;
}

static void
store (Naming *self, const PlbImageState *state)
{
  if (self->is_changed || state->detail != self->old.detail
      || !g_str_equal (state->problem.message, self->old.problem.message))
    plb_capture_set_symbols (self->capture, state, self->is_changed ? self->table : NULL);
}

void
plb_name_image (PlbCapture *capture, const PlbImageUse *use, const PlbImageFiles *files,
                PlbResolver *resolver, PlbUnwinder *unwinder, GCancellable *cancellable)
{
  g_autoptr (PlbSymbolTable) stored = plb_capture_read_symbols (capture, use->image);
  g_autoptr (PlbSymbolTable) table = plb_symbol_table_new ();
  g_autoptr (GStringChunk) texts = g_string_chunk_new (512);
  Naming self = { capture, use,   files,         resolver, plb_capture_get_image_state (capture, use->image),
                  stored,  table, .texts = texts };
  PlbDetail detail = plb_resolver_get_detail (resolver);
  PlbImageState state = self.old;

  if (g_str_equal (self.old.problem.code, PLB_PROBLEM_UNVERIFIED) && contradicts_stored (&self))
    {
      /* A guess gives way. */
      plb_symbol_table_free (stored);
      stored = plb_symbol_table_new ();
      self.stored = stored;
      self.old.detail = PLB_DETAIL_UNTRIED;
      self.is_changed = TRUE;
    }
  else if (files->is_guess && contradicts_stored (&self))
    {
      g_autofree char *sentence = g_strdup_printf (
          _ ("%s was refused: %s has no build id, and its functions were elsewhere when it was recorded."),
          files->origin, use->image->name);

      state.problem = plb_problem_of_refusal (texts, sentence);
      store (&self, &state);
      return;
    }

  /* Of two lists, the one that was read sooner after the capture is the truer. */
  gboolean wins_ties = detail >= self.old.detail && files->list == NULL;
  for (guint i = 0; i < use->offsets->len; i++)
    {
      if (g_cancellable_is_cancelled (cancellable))
        return;
      name_offset (&self, g_array_index (use->offsets, guint64, i), unwinder, wins_ties);
    }
  keep_stored_before (&self, G_MAXUINT64);
  state = choose_state (&self, detail);
  store (&self, &state);
}
