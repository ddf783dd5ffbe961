/* Writing the lines that protocol.h describes. */
#pragma once

#include <stdint.h>

/* Takes stdout for the answer alone: whatever a driver prints there goes to stderr. */
void plb_answer_begin (void);
void plb_answer (const char *key, const char *value);
void plb_answer_number (const char *key, int64_t value);
/* Frees @text. Says nothing for NULL. */
void plb_answer_taking (const char *key, char *text);
