/* The sources for neural processors and DSPs. */
#pragma once

#include "core/source.h"

extern const PlbSourceOps plb_rknpu_source;
extern const PlbSourceOps plb_ivpu_source;
extern const PlbSourceOps plb_hexagon_source;
extern const PlbSourceOps plb_fastrpc_source;
extern const PlbSourceOps plb_qprof_source;
