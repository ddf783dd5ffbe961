/* What the host and `plumbline-agent --escort` say to each other. After the tool's input the host sends
 * single bytes. When the pipe closes, or after 10 seconds of silence, the agent ends the tool. */
#pragma once

#define PLB_ESCORT_HEARTBEAT '.'
/* The tool gets SIGTERM, and may take its time. */
#define PLB_ESCORT_STOP 's'

/* The agent's exit status, in place of the tool's. */
#define PLB_ESCORT_HOST_LOST 125
