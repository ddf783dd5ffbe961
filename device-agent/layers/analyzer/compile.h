#pragma once

#include "layers/analyzer/driver.h"

/* Reads one request from stdin, and answers it. It releases nothing, since the process ends next and drivers
 * crash on the way out more often than anywhere. Returns: false if the request was cut short or malformed */
bool plb_serve_request (const PlbDriver *driver);
