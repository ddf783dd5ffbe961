/* The stubs through which an image calls other libraries. No symbol table names them. */
#pragma once

#include <gelf.h>
#include <glib.h>

/* @symbol is what the stub leads to. It is NULL where the function at @chooser picks that at load time. */
typedef void (*PlbPltFunc) (guint64 start, guint64 end, const char *symbol, guint64 chooser,
                            gpointer user_data);

void plb_plt_foreach (Elf *elf, PlbPltFunc func, gpointer user_data);
