/* An adb server whose every word a test chooses. It listens on a socket file, and points ADB_SERVER_SOCKET
 * there. The client's side has to run on another thread. */
#pragma once

#include "adb/socket.h"

typedef struct PlbMockServer PlbMockServer;

/* Call once, before there are threads. It also hides any real `adb`, so that none is started. */
void plb_mock_server_prepare (void);

PlbMockServer *plb_mock_server_new (void);
void plb_mock_server_free (PlbMockServer *self);

/* Returns: (transfer full): the next connection, whose first request must be @request */
GSocket *plb_mock_server_accept (PlbMockServer *self, const char *request);
void plb_mock_expect (GSocket *client, const char *request);
void plb_mock_send (GSocket *client, const void *data, gsize size);
void plb_mock_send_string (GSocket *client, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbMockServer, plb_mock_server_free)
