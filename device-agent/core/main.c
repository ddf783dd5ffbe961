#include "config.h"

#include "core/console.h"
#include "core/escort.h"
#include "core/keeper.h"
#include "core/pipe.h"
#include "core/ranges.h"
#include "core/readout.h"
#include "core/server.h"
#include "core/shelf.h"
#include "core/solo.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[]
    = "Usage: plumbline-agent OPTION... [-A COMMAND ARG...]\n"
      "\n"
      "The part of Plumbline that runs on the device. Over adb and ssh, Plumbline copies\n"
      "and starts it by itself.\n"
      "\n"
      "Capture here, with no host:\n"
      "  -o, --output FILE|DIR      the capture to make, or a folder for it\n"
      "  -A, --app COMMAND ARG...   launch this; it takes all the words that follow\n"
      "  --pid N, --system-wide     or attach to a process, or watch the whole device\n"
      "  -C, --counters ID,GLOB...  record these, not the usual ones\n"
      "  --rate HZ                  read counters this often; by default 1000\n"
      "  --sample-rate HZ           also sample stacks\n"
      "  --call-stacks fp|dwarf|none\n"
      "  --duration SECONDS         stop after this long; so does Ctrl+C\n"
      "  --live                     print values as they come\n"
      "  --force                    overwrite the file if it exists\n"
      "  --print counters|captures  list what can be recorded, or what has been\n"
      "\n"
      "Wait for a host:\n"
      "  --start-server             listen in the background; with -A, for that program only\n"
      "  -A COMMAND ARG...          with no -o, the same in the foreground\n"
      "  --server-ip IP, --port N   by default 127.0.0.1 and 62472\n"
      "  --configure                remember those two\n"
      "  --stop-server              stop this user's servers, or the one on --port\n"
      "The secret is PLUMBLINE_TOKEN; without it, one is made and printed.\n"
      "\n"
      "  --version, --help\n"
      "Plumbline itself uses --pipe, --escort, --keep and --ranges.\n";

static int
print (const char *topic)
{
  if (strcmp (topic, "counters") == 0)
    return plb_readout_print_counters ();
  if (strcmp (topic, "captures") == 0)
    return plb_shelf_print ();
  return plb_complain (PLB_EXIT_USAGE, "--print takes counters or captures, not “%s”.", topic);
}

static int
obey (PlbOptions *options)
{
  switch (options->mode)
    {
    case PLB_MODE_HELP:
      return fputs (help, stdout) < 0;
    case PLB_MODE_VERSION:
      return puts ("plumbline-agent " PLB_VERSION) < 0;
    case PLB_MODE_CAPTURE:
      return plb_solo_record (options);
    case PLB_MODE_PRINT:
      return print (options->topic);
    case PLB_MODE_START_SERVER:
    case PLB_MODE_WAIT:
      return plb_server_start (options);
    case PLB_MODE_STOP_SERVER:
      return plb_server_stop (options);
    case PLB_MODE_CONFIGURE:
      return plb_server_configure (options);
    default:
      fputs (help, stderr);
      return PLB_EXIT_USAGE;
    }
}

int
main (int argc, char **argv)
{
  const char *first = argc > 1 ? argv[1] : "";
  PlbOptions options;

  /* A copy in an app's folder is not to stay there. */
  if (argc == 3 && strcmp (first, "--once") == 0 && strcmp (argv[2], "--pipe") == 0)
    {
      unlink (argv[0]);
      return plb_pipe_serve (NULL);
    }
  if (argc == 2 && strcmp (first, "--pipe") == 0)
    return plb_pipe_serve (NULL);
  if (argc > 3 && strcmp (first, "--escort") == 0)
    return plb_escort_run (strtoul (argv[2], NULL, 10), argv + 3);
  if (argc == 3 && strcmp (first, "--keep") == 0)
    return plb_keeper_run (argv[2]);
  if (argc == 2 && strcmp (first, "--ranges") == 0)
    return plb_ranges_serve ();

  int status = plb_options_parse (&options, argc, argv) ? obey (&options) : PLB_EXIT_USAGE;
  plb_buffer_clear (&options.counters);
  return status;
}
