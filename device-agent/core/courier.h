/* Sends the host what it needs to name an image's code. */
#pragma once

#include "core/link.h"

/* Answers PLB_ACTION_READ_IMAGE with a PLB_RECORD_CONTENTS and then the bytes. The request's path may come
 * from anybody's capture, so nothing is sent but ELF files, the vdso, kallsyms and perf maps. Blocks. */
bool plb_courier_send (PlbLink *link, PlbProblem *problem);
