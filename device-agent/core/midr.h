/* The names of Arm cores, from their Main ID Register. */
#pragma once

#include "core/base.h"

/* A MIDR without its variant, architecture and revision. No core has 0. */
#define PLB_CORE_MODEL(implementer, part)                                                                    \
  (((uint32_t) (implementer) &0xff) << 24 | ((uint32_t) (part) &0xfff) << 4)

typedef enum
{
  PLB_ARM_BR_RETIRED = 0x21,
  PLB_ARM_BR_MIS_PRED_RETIRED = 0x22,
} PlbArmBranchEvent;

/* Sets the model of each of @n_cores: 0 for one that is offline, or not Arm's. */
void plb_read_core_models (const char *root, uint32_t *out_models, size_t n_cores);
/* Returns: whether @model is known to have @event. The kernel would take any number, and count 0. */
bool plb_core_has_branch_event (uint32_t model, PlbArmBranchEvent event);
/* "Cortex-A55"; for a model that is newer than the agent, "Arm part 0xd99" */
void plb_name_core_model (uint32_t model, char *out_name, size_t size);
