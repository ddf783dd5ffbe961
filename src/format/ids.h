/* The ids of processes and threads. */
#pragma once

/* Imported ones that have a name but no usable number get one from here up, which views do not show. */
#define PLB_FIRST_MADE_UP_ID 1000000000
