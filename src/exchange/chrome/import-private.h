/* An event's way: import.c finds it in the file, and import-events.c reads it. What needs no other event goes
 * straight to the builder. The rest is put in order of time first, for import-threads.c, import-async.c and
 * import-samples.c. import-own.c takes the events of our own exports. */
#pragma once

#include "exchange/builder/builder.h"
#include "exchange/builder/sorter.h"
#include "exchange/chrome/chrome.h"
#include "exchange/chrome/json-value.h"

typedef struct PlbChromeThreads PlbChromeThreads;
typedef struct PlbChromeAsync PlbChromeAsync;
typedef struct PlbChromeSamples PlbChromeSamples;
typedef struct PlbChromeOwn PlbChromeOwn;

typedef struct
{
  PlbBuilder *builder;
  PlbJsonParser *parser;
  PlbSorter *sorter;
  GError *error;
  guint64 n_events; /* that had a phase */
  guint n_warnings;

  PlbBuffer record;
  GHashTable *made_up_ids; /* by name */
  GHashTable *labels;      /* by process */
  GString *name;
  GArray *arguments;
  PlbRange span; /* of the times above 0 */
  guint64 n_drained;

  PlbChromeThreads *threads;
  PlbChromeAsync *async;
  PlbChromeSamples *samples;
  PlbChromeOwn *own; /* NULL until the file shows that it is ours */
} PlbChromeImport;

typedef enum
{
  PLB_CHROME_FLOW_IN = 1,
  PLB_CHROME_FLOW_OUT = 2,
  PLB_CHROME_FLOW_TO_NEXT = 4, /* it binds to the thread's next slice, and not to the one around it */
} PlbChromeFlow;

/* A slice's or a flow's event, once it is in order. */
typedef struct
{
  char phase; /* one of XBE for a thread's, ben for an asynchronous one, and s for any part of a flow */
  gint64 time_ns;
  gint64 duration_ns; /* of X; negative if it never ended */
  int pid;
  guint32 track; /* of XBEs */
  guint64 id;    /* of ben, as a hash */
  PlbChromeFlow flow_role;
  guint64 flow;   /* a hash at first, and then a number; 0 for none */
  PlbCursor body; /* the name and the arguments */
} PlbChromeEvent;

/* import-events.c */
void plb_chrome_take_event (PlbChromeImport *self, const PlbJson *event, const GString *text);
/* Has the text of an event, or of an element of "samples", read again in order of time. */
void plb_chrome_postpone (PlbChromeImport *self, gint64 time_ns, const GString *text);
void plb_chrome_drain (PlbChromeImport *self);

/* import-ids.c */
/* These take the event's "pid" and "tid". */
int plb_chrome_get_pid (PlbChromeImport *self, const PlbJson *pid);
guint32 plb_chrome_get_thread (PlbChromeImport *self, const PlbJson *pid, const PlbJson *tid);
/* A label tells apart processes of one name, such as PyTorch's for each GPU. It may come before the name. */
void plb_chrome_take_label (PlbChromeImport *self, const PlbJson *pid, const char *label);
void plb_chrome_apply_labels (PlbChromeImport *self);
guint64 plb_chrome_hash (guint64 hash, const char *text);

/* import-arguments.c */
/* Appends to self->record. */
void plb_chrome_pack_body (PlbChromeImport *self, const char *name, const char *category, const PlbJson *args,
                           guint max_arguments);
/* Adds to @slice, whose arguments are then @self's until the next slice's. */
void plb_chrome_unpack_body (PlbChromeImport *self, PlbCursor body, PlbSlice *slice);

/* import-threads.c */
PlbChromeThreads *plb_chrome_threads_new (void);
void plb_chrome_threads_free (PlbChromeThreads *self);
/* Tells apart the flows that use one id in turn. */
guint64 plb_chrome_number_flow (PlbChromeThreads *self, guint64 hash, PlbChromeFlow role);
void plb_chrome_threads_take (PlbChromeImport *import, const PlbChromeEvent *event);
void plb_chrome_threads_finish (PlbChromeImport *import);

/* import-async.c */
PlbChromeAsync *plb_chrome_async_new (void);
void plb_chrome_async_free (PlbChromeAsync *self);
void plb_chrome_async_take (PlbChromeImport *import, const PlbChromeEvent *event);

/* import-samples.c */
PlbChromeSamples *plb_chrome_samples_new (void);
void plb_chrome_samples_free (PlbChromeSamples *self);
void plb_chrome_take_stack_frame (PlbChromeImport *import, const char *id, const PlbJson *frame);
/* An event of phase P, or an element of "samples". */
void plb_chrome_take_samples (PlbChromeImport *import, const PlbJson *event, gint64 time_ns);
void plb_chrome_samples_finish (PlbChromeImport *import);
/* For our own profiles. @profile: any number that stands for one */
void plb_chrome_take_nodes (PlbChromeImport *import, guint64 profile, const PlbJson *nodes);
/* Says that no later sample uses the nodes so far, save the roots. */
void plb_chrome_forget_nodes (PlbChromeImport *import);
/* Gives @sample the stack of @node, and adds it. */
void plb_chrome_add_sample (PlbChromeImport *import, guint64 profile, const PlbJson *node, PlbSample sample);

/* import-own.c */
void plb_chrome_own_free (PlbChromeOwn *self);
/* @own: the event's PLB_CHROME_OWN. Returns: FALSE if it is to be read as any other */
gboolean plb_chrome_take_own (PlbChromeImport *import, const PlbJson *event, const PlbJson *own);
void plb_chrome_own_finish (PlbChromeImport *import);
