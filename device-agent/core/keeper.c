#include "core/keeper.h"

#include "core/console.h"
#include "core/ledger.h"
#include "core/switches.h"
#include "core/tracefs.h"
#include "format/keeping.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define SILENCE_MS 10000
#define PERF_LOCK_PATIENCE_NS (3 * PLB_SECOND)

static volatile sig_atomic_t is_told_to_end;

/* init follows the property a moment later. Until then, the next capture would take the lock for open. */
static void
await_perf_lock (const char *name, const char *value)
{
  if (strcmp (name, PLB_PERF_LOCK_PROPERTY) != 0 || strcmp (value, "0") != 0)
    return;

  int fd = plb_file_open ("", "/proc/sys/kernel/perf_event_paranoid");
  int64_t end_ns = plb_now () + PERF_LOCK_PATIENCE_NS;
  int64_t level;

  while (plb_file_read_number (fd, &level) && level <= 2 && plb_now () < end_ns)
    poll (NULL, 0, 10);
  plb_close (&fd);
}

static const PlbLedgerOps ledger_ops = {
  .get = plb_setting_get,
  .put = plb_setting_put,
  .undone = await_perf_lock,
  .fleeting_kind = PLB_KEEP_PROPERTY,
  .shared_folder = PLB_JOURNAL_FOLDER,
};

/* @out_answer: why not, on failure */
static bool
change (PlbLedger *ledger, char *line, PlbSettingText out_answer)
{
  const char *kind = strsep (&line, " ");
  const char *name = strsep (&line, " ");

  return name != NULL && plb_ledger_change (ledger, kind, name, line, out_answer);
}

static bool
read_line (char *line, size_t size)
{
  for (size_t length = 0; length < size && !is_told_to_end; length++)
    {
      if (poll (&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, SILENCE_MS) <= 0
          || read (STDIN_FILENO, line + length, 1) != 1)
        break;
      if (line[length] == '\n')
        {
          line[length] = '\0';
          return true;
        }
    }
  return false;
}

static void
on_signal (int number)
{
  is_told_to_end = true;
}

int
plb_keeper_run (const char *journal_path)
{
  PlbLedger ledger;
  char line[512];

  /* adbd hangs up when the link goes, which is when there is work to do. */
  setsid ();
  signal (SIGHUP, SIG_IGN);
  signal (SIGPIPE, SIG_IGN);
  signal (SIGCHLD, SIG_DFL);
  signal (SIGINT, on_signal);
  signal (SIGTERM, on_signal);
  plb_tracefs_recover ("");
  plb_switches_recover ("");
  if (!plb_ledger_enter (&ledger, &ledger_ops, "", journal_path))
    return plb_complain (1, "%s: %s", journal_path, strerror (errno));

  while (read_line (line, sizeof line) && strcmp (line, PLB_KEEP_END) != 0)
    if (line[0] != '\0')
      {
        PlbSettingText answer = "";
        bool ok = strcmp (line, PLB_KEEP_JOIN) == 0 || change (&ledger, line, answer);

        dprintf (STDOUT_FILENO, "%.*s\n", ok ? 2 : (int) strcspn (answer, "\n"), ok ? PLB_KEEP_OK : answer);
      }
  return plb_ledger_leave (&ledger) ? 0 : 1;
}
