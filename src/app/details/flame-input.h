/* The pointer and the keys of a flame view. */
#pragma once

#include "app/details/flame-view.h"

void plb_flame_input_attach (PlbFlameView *view);
