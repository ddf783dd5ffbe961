/* Reading the small text files of /proc and /sys. Descriptors stay open and are reread, which costs a
 * fraction of opening them again. */
#pragma once

#include "core/base.h"

#include <dirent.h>

/* Opens @root followed by the formatted path; @root is "" outside tests. Returns: -1, with errno set, on
 * failure */
int plb_file_open (const char *root, const char *format, ...) PLB_PRINTF (2);
DIR *plb_folder_open (const char *root, const char *format, ...) PLB_PRINTF (2);

/* Rereads a file that the kernel hands over in one piece. Returns: its text, valid until the next read of any
 * file, or NULL with errno set. A negative @fd fails and leaves errno as it was. */
char *plb_file_read (int fd);
/* The same, for a file that comes a page of lines at a time. */
char *plb_file_read_lines (int fd);
/* Reads the file and closes @fd. Returns: as above, less a final newline. @out_size is nullable. */
char *plb_file_take (int fd, size_t *out_size);
/* Rereads a file that holds one number. */
bool plb_file_read_number (int fd, int64_t *out_number);

/* Advances to the next entry named @prefix and a number. Returns: that number, or -1 at the end */
int plb_folder_next_number (DIR *folder, const char *prefix);
/* Returns: the numbers of all such entries, ascending, to free(); NULL, with errno set, if the folder cannot
 * be read. Closes @folder, which is nullable. */
int *plb_folder_take_numbers (DIR *folder, const char *prefix, size_t *out_count);

/* Reads up to @count decimal numbers, separated by blanks, from one line, and moves *@text past them. They
 * are clamped to ±2^56, so that sums of them cannot overflow. Returns: how many there were */
size_t plb_parse_numbers (const char **text, int64_t *out_numbers, size_t count);
/* Returns: (nullable): what follows @key on the first line that begins with it */
const char *plb_parse_field (const char *text, const char *key);
bool plb_parse_field_number (const char *text, const char *key, int64_t *out_number);
/* Returns: the line after the one that @text is in, or NULL */
const char *plb_next_line (const char *text);

/* If root made the file, it goes to the owner of @folder: adbd is the shell user again after a restart. */
void plb_file_give_away (int fd, const char *folder);

typedef char PlbBootId[40];
/* Pads it with zeros. */
void plb_read_boot_id (const char *root, PlbBootId out);

/* Returns: how many cores the device has, online or not */
int plb_count_cores (void);
bool plb_core_is_offline (const char *root, int core);

/* For a descriptor that is held for each thread, so that some always remain to read other files with.
 * Returns: @fd; or -1 with errno set to EMFILE, having closed it, if it is one of the last */
int plb_file_ration (int fd);

/* The fields of /proc/PID/stat that the agent uses. */
typedef struct
{
  char name[64];
  char state;
  int parent;
  int core; /* where it last ran */
  bool is_kernel;
  bool ignores_children; /* SIGCHLD, so that the kernel discards their totals */
  int64_t faults;
  int64_t cpu_ns;
  int64_t children_faults; /* of those it has waited for */
  int64_t children_cpu_ns;
  int64_t n_threads;
  int64_t rss_bytes;
} PlbStat;

/* @text is nullable, so that a read can be passed straight in. */
bool plb_parse_stat (const char *text, PlbStat *out);
/* Converts the clock ticks that /proc counts in. */
int64_t plb_ticks_to_ns (int64_t ticks);
