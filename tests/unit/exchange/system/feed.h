/* Hand-made packets for the system reader. */
#pragma once

#include "checks.h"
#include "exchange/system/system.h"

/* The clock function adds this to CLOCK_MONOTONIC_RAW, and nothing to CLOCK_BOOTTIME. */
#define RAW_OFFSET_NS 500

/* @text is a message's fields: 1:25 is a varint, 1:'text' a string, 1:d2.5 a double, 1:f2.5 a float,
 * 1:[5 6] packed varints, and 1{...} a message. Returns: (transfer full) */
GBytes *encode (const char *text);

PlbSystemReader *reader_new (PlbBuilder *builder);
/* @trace: TracePackets, each as field 1. Returns: how many were malformed */
guint feed (PlbSystemReader *reader, GBytes *trace);
/* Imports a trace written as for encode(). Its capture begins at 0. */
Imported import_packets (const char *text);

/* Reads what feed() takes. */
extern const PlbImporter packets_importer;
