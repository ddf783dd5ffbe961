/* Any number in a file under /sys or /proc is a counter, whose id is the path and then any of these:
 *
 *   #key=TEXT  look after TEXT, on the first line that has it
 *   #field=N   take the Nth number, not the first
 *   #total     it is a running total
 *   #wrap=N    a total that starts again from 0 on reaching N
 *
 * In the path and the key, %XX stands for a byte. The path may have * and ?. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PLB_FILE_COUNTER_MAX_ID 512
#define PLB_FILE_COUNTER_MAX_FIELD 9999
/* These mean something in an id, or in a list of ids. */
#define PLB_FILE_COUNTER_ESCAPED "%#,[]\\"

typedef struct
{
  char path[PLB_FILE_COUNTER_MAX_ID];
  char key[PLB_FILE_COUNTER_MAX_ID];
  unsigned field; /* from 1 */
  bool is_total;
  uint64_t wrap; /* 0 if unknown */
} PlbFileCounter;

static inline bool
plb_is_file_counter (const char *id)
{
  return id[0] == '/';
}

/* Returns: NULL, or what is wrong with @id, as a static sentence in English */
const char *plb_file_counter_parse (const char *id, PlbFileCounter *out_counter);

/* A number as it was written: `whole` is exact, unless there was a fraction or a sign. */
typedef struct
{
  double real;
  uint64_t whole;
  bool is_whole;
} PlbFileValue;

/* Finds @self's number in its file's @text. */
bool plb_file_counter_find (const PlbFileCounter *self, const char *text, PlbFileValue *out_value);
