#include "device/android/state.h"

#include "device/command.h"

#define LOCK PLB_PERF_LOCK_PROPERTY
#define LOCKED_MEMORY "debug.perf_event_mlock_kb"
/* For each core: rings that hold whole stack copies. */
#define LOCKED_KB "8708"
#define IS_OPEN "is_open() { [ \"$(cat /proc/sys/kernel/perf_event_paranoid)\" -le 2 ]; };"

gboolean
plb_android_keep_awake (PlbJournal *journal, GCancellable *cancellable, GError **error)
{
  /* The first is for any charger, and the second for a phone on Wi-Fi. Some makers deny one of them. */
  gboolean stays_on
      = plb_journal_change (journal, PLB_KEEP_GLOBAL, "stay_on_while_plugged_in", "7", cancellable, NULL);

  return plb_journal_change (journal, PLB_KEEP_SYSTEM, "screen_off_timeout", "2147483647", cancellable,
                             stays_on ? NULL : error)
         || stays_on;
}

gboolean
plb_android_unlock_perf (PlbDevice *device, PlbJournal *journal, GCancellable *cancellable)
{
  /* init changes the kernel's settings a moment after the lock's property. */
  static const char look[] = IS_OPEN "! is_open && [ \"$(getprop " LOCK ")\" != 0 ]";
  static const char wait[] = IS_OPEN
      "tries=30; until is_open || [ $tries = 0 ]; do sleep 0.1; tries=$((tries - 1)); done; is_open";

  if (!plb_journal_join (journal, cancellable, NULL))
    return FALSE;

  g_autoptr (PlbOutput) before
      = plb_device_run (device, PLB_ARGV ("sh", "-c", look), PLB_COMMAND_TIMEOUT_S, cancellable, NULL);

  if (before == NULL || before->status != 0)
    return FALSE;
  /* Only a 1 locks it again, so the way back must lead through that even if it was unset. */
  plb_journal_change (journal, PLB_KEEP_PROPERTY, LOCK, "1", cancellable, NULL);
  plb_journal_change (journal, PLB_KEEP_PROPERTY, LOCKED_MEMORY, LOCKED_KB, cancellable, NULL);
  if (!plb_journal_change (journal, PLB_KEEP_PROPERTY, LOCK, "0", cancellable, NULL))
    return FALSE;

  g_autoptr (PlbOutput) after
      = plb_device_run (device, PLB_ARGV ("sh", "-c", wait), PLB_COMMAND_TIMEOUT_S, cancellable, NULL);
  return after != NULL && after->status == 0;
}

gboolean
plb_android_note_perf_limits (PlbJournal *journal, GCancellable *cancellable, GError **error)
{
  /* The first is put back last, which makes Android apply the others. */
  static const char *const names[]
      = { LOCK, LOCKED_MEMORY, "debug.perf_cpu_time_max_percent", "debug.perf_event_max_sample_rate" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (!plb_journal_change (journal, PLB_KEEP_PROPERTY, names[i], NULL, cancellable, error))
      return FALSE;
  return TRUE;
}
