/* A conversation with one running agent, in chunks. One thread may receive while another sends. */
#pragma once

#include "device/device.h"
#include "format/records.h"

typedef struct PlbAgentLink PlbAgentLink;

/* Blocks. Runs @argv, which starts an agent ("--pipe" is added unless it is the last word), and sends it
 * @request. Returns: (transfer full) (nullable) */
PlbAgentLink *plb_agent_link_open (PlbDevice *device, const char *const *argv,
                                   const PlbRequestRecord *request, GCancellable *cancellable,
                                   GError **error);
/* Closes the pipe, which ends the agent. */
void plb_agent_link_free (PlbAgentLink *self);

/* Sends PLB_RECORD_STOP or PLB_RECORD_HEARTBEAT. */
gboolean plb_agent_link_send (PlbAgentLink *self, PlbRecordKind kind, GCancellable *cancellable,
                              GError **error);

/* Blocks for the next chunk, whose checksums hold and whose payload is valid until the next call. Stop after
 * PLB_CHUNK_END. Fails, naming the cause and the fix, when the agent dies (with its status and stderr), the
 * link is lost, the bytes are not chunks, or nothing at all arrives for 8 seconds
 * (PLB_DEVICE_ERROR_STALLED). A PLB_RECORD_FAILURE also becomes the error: its message, then its fix. */
gboolean plb_agent_link_receive (PlbAgentLink *self, PlbChunk *out_chunk, GCancellable *cancellable,
                                 GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbAgentLink, plb_agent_link_free)
