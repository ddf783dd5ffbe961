/* What the host tells `plumbline-agent --keep JOURNAL`, a line at a time. An empty line is a heartbeat. A
 * change is "KIND NAME VALUE", or "KIND NAME" to have whatever becomes of it undone; it is answered by a line
 * that is "ok", or else why not. */
#pragma once

#define PLB_KEEP_PROPERTY "property"
/* Whether there is a copy of a layer, "1" or "0". It is named WAY:USER:PACKAGE:ARCH:FILE, and is in that
 * app's data folder. Its original is in PLB_LAYERS_FOLDER. */
#define PLB_KEEP_LAYER "layer"
#define PLB_COPY_AS_APP "app"
#define PLB_COPY_AS_ROOT "root"
/* In place of a package: the folder where every process looks for Vulkan layers. */
#define PLB_COPY_FOR_ALL "_"
/* The other kinds are the tables of Android's `settings`. */
#define PLB_KEEP_GLOBAL "global"
#define PLB_KEEP_SYSTEM "system"
#define PLB_KEEP_OK "ok"
/* Only asks for an "ok", after which no other keeper undoes anything. */
#define PLB_KEEP_JOIN "join"
/* Undoes everything. So do the end of the input, and a long silence. */
#define PLB_KEEP_END "end"

#define PLB_PERF_LOCK_PROPERTY "security.perf_harden"

#define PLB_JOURNAL_FOLDER "/data/local/tmp"
#define PLB_JOURNAL_PATH PLB_JOURNAL_FOLDER "/plumbline-journal"
/* Of the kernel's shared trace buffer. The agent that traces writes it, and a keeper undoes it too. */
#define PLB_TRACER_JOURNAL_PATH PLB_JOURNAL_PATH "-tracer"
