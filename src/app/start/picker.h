/* A searchable list of things on a device, of which the user picks one. It shows its own waiting and failure.
 * Signals: "changed" (the chosen item, or whether it is busy) and "activated" (Enter or a double click). */
#pragma once

#include <adwaita.h>

#include "app/start/listings.h"

/* The texts are marked with N_(). */
typedef struct
{
  PlbQuestion question;
  const char *name;
  const char *search;
  const char *loading;
  const char *empty;
  const char *failed;
  const char *show_extras;
} PlbPickerKind;

#define PLB_TYPE_PICKER (plb_picker_get_type ())
G_DECLARE_FINAL_TYPE (PlbPicker, plb_picker, PLB, PICKER, AdwBin)

/* Call once, first. @kind must outlive @self. */
void plb_picker_set_kind (PlbPicker *self, const PlbPickerKind *kind);
/* Empties the list until the next refresh. @device: (nullable). @words: (nullable): for the question */
void plb_picker_set_source (PlbPicker *self, PlbDevice *device, const char *const *words);
void plb_picker_refresh (PlbPicker *self);
gboolean plb_picker_is_busy (PlbPicker *self);
gboolean plb_picker_has_failed (PlbPicker *self);

/* Clears the search, and chooses the item with @key (nullable) whenever the list has it. */
void plb_picker_choose (PlbPicker *self, const char *key);
/* Both return (transfer none) (nullable). There may be a key while its item is absent. */
const char *plb_picker_get_key (PlbPicker *self);
PlbListItem *plb_picker_get_chosen (PlbPicker *self);

void plb_picker_focus_search (PlbPicker *self);
