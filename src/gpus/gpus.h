/* The catalogue of GPUs and their hardware counters, which build-aux/make-catalogue.py makes of
 * data/counters/. It needs only libc: the agent and the host share it, so they name a counter alike. All of
 * it is static, and in English. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PLB_MALI_PREFIX "mali."
#define PLB_ADRENO_PREFIX "adreno."

typedef enum
{
  PLB_GPU_MALI,
  PLB_GPU_ADRENO,
} PlbGpuVendor;

/* As kinstr_prfcnt numbers them. */
typedef enum
{
  PLB_MALI_FRONT_END,
  PLB_MALI_TILER,
  PLB_MALI_MEMORY,
  PLB_MALI_SHADER_CORE,
  PLB_MALI_NEURAL = 6,
  PLB_MALI_N_BLOCKS,
} PlbMaliBlock;

/* What a counter means, on every GPU that has it. */
typedef struct
{
  const char *id;
  const char *name; /* the vendor's; NULL for one of a family's `facts` */
  const char *title;
  const char *description;
  const char *group;
  const char *unit;
} PlbGpuMeaning;

extern const PlbGpuMeaning plb_gpu_meanings[];

/* Where one family has it. It accumulates. */
typedef struct
{
  uint16_t meaning; /* an index into plb_gpu_meanings */
  uint16_t index;   /* within a Mali block, header included; an Adreno's countable */
  uint8_t block;    /* a PlbMaliBlock, or KGSL's group */
  uint8_t shift;    /* the hardware counts in steps of 2 to this power */
} PlbGpuCounter;

/* GPUs that have the same counters. */
typedef struct
{
  const char *key;   /* also its template's name: "mali-g710", "adreno-7xx" */
  const char *title; /* "Mali-G710" */
  PlbGpuVendor vendor;
  const PlbGpuCounter *counters; /* by block, then by index */
  size_t n_counters;
  /* Indices into plb_gpu_meanings: gauges that the driver reports beside the counters, such as mali.cores. */
  const uint16_t *facts;
  size_t n_facts;
} PlbGpuFamily;

/* Oldest first within each vendor. */
extern const PlbGpuFamily plb_gpu_families[];
extern const size_t plb_gpu_n_families;

typedef struct
{
  const char *name;
  uint16_t id; /* a Mali's architecture << 12 | product; an Adreno's series, as in 7 */
  const PlbGpuFamily *family;
} PlbGpuProduct;

/* A product with several names or ids has an entry for each pair. The first with an id has its usual name. */
extern const PlbGpuProduct plb_gpu_products[];
extern const size_t plb_gpu_n_products;

/* Both return: (nullable) */
const PlbGpuProduct *plb_gpu_find_by_id (PlbGpuVendor vendor, unsigned id);
/* Takes a name as people and drivers write it: "G610", "mali g2", "Mali-G78 MP14", "Immortalis-G925",
 * "Adreno (TM) 740", "Adreno730v3", a family's key or title. "Immortalis" alone is the newest of that name.
 */
const PlbGpuFamily *plb_gpu_find_by_name (const char *name);

/* Returns: Arm's name for a block ("Shader Core"), or KGSL's for a group ("SP"); "" for one that is unknown
 */
const char *plb_gpu_name_block (PlbGpuVendor vendor, unsigned block);
