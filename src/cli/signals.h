#pragma once

#include "record/recorder.h"

/* For the rest of the process's life, Ctrl+C and its like stop @recorder, and a second one exits at once. */
void plb_signals_stop (PlbRecorder *recorder);
