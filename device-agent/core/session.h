/* One connection to the server, once it is admitted: it runs one command, and carries its streams as version
 * 2 of adb's shell protocol does. */
#pragma once

/* @fd does not block. @agent: this program's path. @program: (nullable): as for plb_pipe_serve(); no command
 * but the agent is then run. */
void plb_session_run (int fd, const char *agent, char *const *program);
