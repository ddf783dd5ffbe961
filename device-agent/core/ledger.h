/* A journal of changes to the device, shared by all captures. Each change is on disk before it is made, and
 * the last process to leave undoes them all, newest first. One that finds itself alone with a journal that is
 * not empty knows that the others died, and undoes theirs. A process may be in a journal only once. */
#pragma once

#include "core/files.h"
#include "core/settings.h"

/* What a journal's entries stand for. It can change nothing else, whoever wrote it. */
typedef struct
{
  /* As in settings.h. */
  bool (*get) (const char *kind, const char *name, PlbSettingText out);
  bool (*put) (const char *kind, const char *name, const char *value, PlbSettingText out);
  /* Nullable: called after @name, which had been set to @value, is put back. */
  void (*undone) (const char *name, const char *value);
  /* Changes of this kind do not outlast a boot. NULL for all kinds. */
  const char *fleeting_kind;
  /* The folder whose owner shares the journal with root. NULL if it must be this user's alone. */
  const char *shared_folder;
} PlbLedgerOps;

typedef struct
{
  const PlbLedgerOps *ops;
  const char *path;
  int fd;
  PlbBootId boot;
} PlbLedger;

/* @ops and @path must outlive @self. Returns: false with errno set */
bool plb_ledger_enter (PlbLedger *self, const PlbLedgerOps *ops, const char *root, const char *path);
/* A NULL @value changes nothing, but has whatever becomes of @name undone. @out_answer: why not, on failure
 */
bool plb_ledger_change (PlbLedger *self, const char *kind, const char *name, const char *value,
                        PlbSettingText out_answer);
/* Returns: false if something could not be undone, and so stays in the journal */
bool plb_ledger_leave (PlbLedger *self);
