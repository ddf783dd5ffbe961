#include "config.h"

#include "core/queries.h"
#include "core/recording.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char help[] = "Usage: plumbline-agent --pipe | --version | --help\n"
                           "\n"
                           "The part of Plumbline that runs on the device. Plumbline copies it there and\n"
                           "starts it, so there is no need to run it by hand.\n"
                           "\n"
                           "  --pipe     read a request on stdin, and write the capture on stdout\n"
                           "  --version  print the version\n";

static bool
answer (PlbLink *link, PlbProblem *problem)
{
  PlbBuffer records = { 0 };
  bool answered = plb_query_answer (&link->request, "", &records, problem);

  if (answered)
    plb_link_send (link, PLB_CHUNK_RECORDS, &records, 0, 0);
  plb_buffer_clear (&records);
  return answered;
}

static bool
serve (PlbLink *link)
{
  PlbEndRecord end = { .time_ns = plb_now (), .reason = PLB_END_DONE };
  PlbProblem problem;

  if (!(link->request.action == PLB_ACTION_RECORD ? plb_record (link, "", &end, &problem)
                                                  : answer (link, &problem)))
    {
      PlbWarningRecord failure = { problem.code, problem.message, problem.fix };

      plb_link_send_record (link, &(PlbRecord){ .kind = PLB_RECORD_FAILURE, .warning = failure });
      end.reason = PLB_END_CUT_SHORT;
    }
  plb_link_send_record (link, &(PlbRecord){ .kind = PLB_RECORD_END, .end = end });
  return plb_link_drain (link) && end.reason != PLB_END_CUT_SHORT;
}

int
main (int argc, char **argv)
{
  const char *option = argc == 2 ? argv[1] : "";
  PlbLink link;

  if (strcmp (option, "--version") == 0)
    return puts ("plumbline-agent " PLB_VERSION) < 0;
  if (strcmp (option, "--help") == 0 || strcmp (option, "-h") == 0)
    return fputs (help, stdout) < 0;
  if (strcmp (option, "--pipe") != 0)
    {
      fputs (help, stderr);
      return 2;
    }

  signal (SIGPIPE, SIG_IGN);
  plb_link_init (&link, STDIN_FILENO, STDOUT_FILENO);

  bool has_request = plb_link_await_request (&link);
  if (!has_request)
    fputs ("plumbline-agent: no valid request came on stdin\n", stderr);

  bool served = has_request && serve (&link);
  plb_link_clear (&link);
  return served ? 0 : 1;
}
