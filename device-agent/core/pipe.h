/* Answers one request from stdin on stdout. */
#pragma once

/* @program: (nullable): confines the host to recording this, whatever it asks for. Returns: the exit status
 */
int plb_pipe_serve (char *const *program);
