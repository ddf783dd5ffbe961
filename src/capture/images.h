/* The programs and libraries that a capture's stacks run through, and the symbols that it stores for them.
 * Any thread may call these. */
#pragma once

#include "capture/capture.h"

/* As long-lived as its capture, and never changed. Equal images are the same pointer. */
typedef struct
{
  const char *path;     /* on the device; see PlbMappingRecord */
  const char *build_id; /* hexadecimal; "" if it has none */
  const char *name;     /* the path's last part */
} PlbImage;

/* The build id of an image that an imported file gave names for but no offsets. Its offsets only number the
 * names, so no file can tell more about it. */
#define PLB_BUILD_ID_NAMES_ONLY "-"

typedef struct
{
  const PlbImage *image; /* NULL: @offset is an address in no mapping, or one of the PLB_FRAME_ marks */
  guint64 offset;        /* in the image's file */
} PlbFrame;

/* Finds the image that @owner's process had mapped at @address at @time_ns. */
PlbFrame plb_capture_resolve_frame (PlbCapture *self, guint64 owner, gint64 time_ns, guint64 address);

typedef struct
{
  const PlbImage *image;
  GArray *offsets; /* guint64, ascending: each that is in some stack */
  guint64 samples; /* with it anywhere in their stack */
} PlbImageUse;

/* Reads every sample, so it blocks.
 * Returns: (transfer full) (element-type PlbImageUse): the most sampled first; cut short if cancelled */
GArray *plb_capture_dup_image_uses (PlbCapture *self, GCancellable *cancellable);

typedef struct
{
  const char *function; /* demangled */
  const char *file;     /* as the compiler recorded it; "" if unknown */
  guint line;           /* 0 if unknown */
} PlbSourceFrame;

/* On Arm, where an instruction's function has its return address. */
typedef enum
{
  PLB_RETURN_UNKNOWN,
  PLB_RETURN_IN_LINK_REGISTER,
  PLB_RETURN_SAVED,
} PlbReturnPlace;

/* What one sampled offset of an image is. */
typedef struct
{
  guint64 offset;
  /* The machine code of the function that holds it, in the file; both 0 if unknown. */
  guint64 start;
  guint64 size;
  PlbReturnPlace return_place;
  /* Inlined functions, innermost first, and then the one that holds them. None if it has no name. */
  const PlbSourceFrame *frames;
  guint n_frames;
} PlbSymbol;

typedef struct PlbSymbolTable PlbSymbolTable;

PlbSymbolTable *plb_symbol_table_new (void);
void plb_symbol_table_free (PlbSymbolTable *self);
/* Copies @symbol, whose offset must be above all those before, and makes its text valid UTF-8. */
void plb_symbol_table_add (PlbSymbolTable *self, const PlbSymbol *symbol);
/* What @out_symbol points to lasts until the table is added to or freed. Equal text is the same pointer. */
gboolean plb_symbol_table_find (const PlbSymbolTable *self, guint64 offset, PlbSymbol *out_symbol);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbSymbolTable, plb_symbol_table_free)

typedef enum
{
  PLB_DETAIL_UNTRIED, /* nobody has looked for the image */
  PLB_DETAIL_NONE,    /* it was not found, or was refused */
  PLB_DETAIL_EXPORTS, /* it is stripped, so only some functions have names */
  PLB_DETAIL_NAMES,
  PLB_DETAIL_LINES,
} PlbDetail;

typedef struct
{
  const PlbImage *image;
  PlbDetail detail;
  PlbWarning problem; /* why something is missing; its code is "" for none */
  const char *origin; /* where its names came from: a path or a few words; "" */
} PlbImageState;

/* Quick. Returns: (transfer full) (element-type PlbImageState): the images that were looked for */
GArray *plb_capture_dup_image_states (PlbCapture *self);
PlbImageState plb_capture_get_image_state (PlbCapture *self, const PlbImage *image);
/* Returns: (transfer full) (element-type PlbWarning): the images' part of the capture's warnings */
GArray *plb_capture_dup_image_warnings (PlbCapture *self);

/* An edit, as in edits.h, for a capture that is not being recorded. It replaces the image's state, whose
 * problem is then among the capture's warnings. @table: (nullable): NULL keeps the symbols that it has */
void plb_capture_set_symbols (PlbCapture *self, const PlbImageState *state, const PlbSymbolTable *table);
/* Blocks. Returns: (transfer full): what is stored for @image; empty if nothing is */
PlbSymbolTable *plb_capture_read_symbols (PlbCapture *self, const PlbImage *image);
