#include "core/pipe.h"

#include "core/console.h"
#include "core/courier.h"
#include "core/queries.h"
#include "core/recording.h"
#include "core/switches.h"

#include <signal.h>
#include <unistd.h>

static bool
answer (PlbLink *link, PlbProblem *problem)
{
  if (link->request.action == PLB_ACTION_READ_IMAGE)
    return plb_courier_send (link, problem);

  PlbBuffer records = { 0 };
  bool answered = plb_query_answer (&link->request, "", &records, problem);

  if (answered)
    plb_link_send (link, PLB_CHUNK_RECORDS, &records, 0, 0);
  plb_buffer_clear (&records);
  return answered;
}

/* The environment and the folder could make the program do anything, so they are the server's too. */
static bool
confine (PlbRequestRecord *request, const PlbBuffer *command, PlbProblem *problem)
{
  bool is_capture = request->action == PLB_ACTION_RECORD || request->action == PLB_ACTION_TRY_COUNTERS;

  request->command = (PlbStrings){ (const char *) command->data, command->size };
  request->environment = (PlbStrings){ "", 0 };
  request->folder = "";
  request->pid = 0;
  request->logcat = false;
  return (is_capture && request->target == PLB_TARGET_PROGRAM) || request->action == PLB_ACTION_LIST_COUNTERS
         || request->action == PLB_ACTION_READ_IMAGE
         || plb_problem_set (problem, "program-fixed", "Record that program, or start the server without -A.",
                             "This agent server only launches “%s”.", (const char *) command->data);
}

static bool
serve (PlbLink *link, const PlbBuffer *command)
{
  PlbEndRecord end = { .time_ns = plb_now (), .reason = PLB_END_DONE };
  PlbProblem problem;

  if ((command->size > 0 && !confine (&link->request, command, &problem))
      || !(link->request.action == PLB_ACTION_RECORD ? plb_record (link, "", &end, &problem)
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
plb_pipe_serve (char *const *program)
{
  PlbBuffer command = { 0 };
  PlbLink link;

  plb_put_words (&command, program);
  signal (SIGPIPE, SIG_IGN);
  plb_switches_recover ("");
  plb_link_init (&link, STDIN_FILENO, STDOUT_FILENO);

  bool has_request = plb_link_await_request (&link);
  if (!has_request)
    plb_complain (1, "no valid request came on stdin");

  bool served = has_request && serve (&link, &command);
  plb_link_clear (&link);
  plb_buffer_clear (&command);
  return served ? 0 : 1;
}
