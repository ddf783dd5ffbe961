/* The socket at which programs hand over their rings. */
#pragma once

#include "sources/inside/inlet.h"

typedef struct
{
  int fd;          /* readable when a program connects */
  bool is_starved; /* of descriptors, at the last try; it then stays readable */
  size_t n_callers;
  /*< private >*/
  int *callers; /* connections that have yet to send anything */
} PlbDoor;

/* Takes a free one of this user's names. Returns: 0 or an errno. Clear it whatever the result. */
int plb_door_open (PlbDoor *self);
void plb_door_clear (PlbDoor *self);

/* Must take or refuse @inlet, now or later, unless it is damaged: what came was no ring of this version. */
typedef void (*PlbInletFunc) (PlbInlet inlet, void *user_data);

/* Calls @func for the rings that have come. It never waits. Returns: whether there may be more */
bool plb_door_answer (PlbDoor *self, PlbInletFunc func, void *user_data);

/* A process reports to one agent, which holds a name for it meanwhile. With @gives_way, others may ask for
 * it. Returns: a descriptor to keep; or -1, and errno is EADDRINUSE if another agent has the process */
int plb_door_claim (int pid, bool gives_way);
/* Asks the agent that has @pid to let go of it. Returns: false if that is not one that gives way */
bool plb_door_ask_for (int pid);
bool plb_door_is_asked_for (int claim_fd);
