#include "core/spaces.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define SWEEP_PERIOD_NS PLB_SECOND
/* A 32-bit Arm kernel's modules begin on such a boundary, just above the stack. */
#define ARM_KERNEL_ALIGNMENT (UINT64_C (16) << 20)

typedef struct
{
  int32_t pid, tid;
  uint64_t start, length, offset;
  uint32_t major, minor;
  uint64_t inode, generation;
  uint32_t protection, flags;
  char path[];
} MappingBody;

void
plb_spaces_init (PlbSpaces *self, PlbContext *context)
{
  *self = (PlbSpaces){ .context = context, .images.root = context->root };
}

static void
free_space (void *space)
{
  free (((PlbSpace *) space)->ranges);
  free (space);
}

void
plb_spaces_clear (PlbSpaces *self)
{
  plb_table_clear (&self->table, free_space);
  plb_images_clear (&self->images);
}

/* Returns: the index of the first range that ends above @address */
static size_t
search (const PlbSpace *space, uint64_t address)
{
  size_t low = 0;

  for (size_t high = space->count; low < high;)
    {
      size_t middle = low + (high - low) / 2;

      if (space->ranges[middle].end <= address)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* It replaces whatever it covers. */
static void
insert (PlbSpace *space, const PlbCodeRange *range)
{
  size_t first = search (space, range->start);
  size_t end = first;
  PlbCodeRange pieces[3];
  size_t n_pieces = 0;

  while (end < space->count && space->ranges[end].start < range->end)
    end++;

  const PlbCodeRange *old = end > first ? &space->ranges[first] : NULL;
  /* A compiler at run time maps the same pages over and over, as it changes their protection. */
  if (old != NULL && old->start <= range->start && old->end >= range->end && old->image == range->image
      && old->offset - old->start == range->offset - range->start
      && (range->image != NULL || old->maker == range->maker))
    return;

  if (old != NULL && old->start < range->start)
    {
      pieces[n_pieces] = *old;
      pieces[n_pieces++].end = range->start;
    }
  pieces[n_pieces++] = *range;
  if (old != NULL && space->ranges[end - 1].end > range->end)
    {
      pieces[n_pieces] = space->ranges[end - 1];
      pieces[n_pieces].offset += range->end - pieces[n_pieces].start;
      pieces[n_pieces++].start = range->end;
    }

  space->ranges = plb_resize (space->ranges, space->count + n_pieces, sizeof *range);
  memmove (space->ranges + first + n_pieces, space->ranges + end, (space->count - end) * sizeof *range);
  memcpy (space->ranges + first, pieces, n_pieces * sizeof *range);
  space->count += n_pieces - (end - first);
  space->is_all_told = false;
}

static void
add_region (PlbSpaces *self, PlbSpace *space, const PlbRegion *region)
{
  const PlbCodeImage *image = plb_images_identify (&self->images, region);
  PlbCodeRange range = {
    .start = region->start,
    .end = region->end,
    .offset = region->start,
    .image = image,
    .time_ns = region->time_ns,
    .maker = region->pid,
  };

  if (image != NULL)
    range.offset = region->path[0] == '/' ? region->offset - image->start : 0;
  if (range.start < range.end)
    insert (space, &range);
}

static bool
parse_region (char *line, PlbRegion *out)
{
  char *at;

  out->start = strtoull (line, &at, 16);
  if (*at != '-')
    return false;
  out->end = strtoull (at + 1, &at, 16);
  if (strnlen (at, 5) < 5 || at[3] != 'x')
    return false;
  out->offset = strtoull (at + 5, &at, 16);
  at += strspn (at, " ");
  out->inode = strtoull (at + strcspn (at, " "), &at, 10);
  at += strspn (at, " ");
  at[strcspn (at, "\n")] = '\0';
  out->path = at;

  /* The file escapes newlines, and nothing else. */
  while ((at = strstr (at, "\\012")) != NULL)
    {
      *at++ = '\n';
      memmove (at, at + 3, strlen (at + 3) + 1);
    }
  return true;
}

/* Returns: whether the file listed any code */
static bool
read_maps (PlbSpaces *self, PlbSpace *space, int tid, int64_t time_ns)
{
  int fd = plb_file_open (self->context->root, "/proc/%d/task/%d/maps", space->pid, tid);
  FILE *file = fd >= 0 ? plb_checked (fdopen (fd, "r")) : NULL;
  PlbRegion region = { .pid = space->pid, .time_ns = time_ns };
  bool has_code = false;
  char buffer[4096];
  char *line = NULL;
  size_t size = 0;

  space->is_hidden = fd < 0 && (errno == EACCES || errno == EPERM);
  if (file == NULL)
    return false;
  setvbuf (file, buffer, _IOFBF, sizeof buffer);
  while (getline (&line, &size, file) > 0)
    if (parse_region (line, &region))
      {
        add_region (self, space, &region);
        has_code = true;
      }
  free (line);
  fclose (file);
  return has_code;
}

static void
load (PlbSpaces *self, PlbSpace *space, int64_t time_ns)
{
  space->is_stale = false;
  if (read_maps (self, space, space->pid, time_ns) || space->is_hidden)
    return;

  /* A main thread that has exited has no memory, though the others go on. */
  DIR *tasks = plb_folder_open (self->context->root, "/proc/%d/task", space->pid);
  size_t count;
  int *tids = plb_folder_take_numbers (tasks, "", &count);

  for (size_t i = 0; i < count; i++)
    if (tids[i] != space->pid && read_maps (self, space, tids[i], time_ns))
      break;
  free (tids);
}

static PlbSpace *
reset (PlbSpaces *self, int pid)
{
  PlbSpace *space = plb_table_get (&self->table, (uint32_t) pid);

  if (space == NULL)
    plb_table_set (&self->table, (uint32_t) pid, space = plb_alloc (sizeof *space));
  *space = (PlbSpace){ .pid = pid, .ranges = space->ranges };
  return space;
}

void
plb_spaces_load (PlbSpaces *self, int pid, int64_t time_ns)
{
  load (self, reset (self, pid), time_ns);
}

void
plb_spaces_restart (PlbSpaces *self, int pid)
{
  reset (self, pid)->is_starting = true;
}

static PlbSpace *
obtain (PlbSpaces *self, int pid, int64_t time_ns)
{
  PlbSpace *space = plb_table_get (&self->table, (uint32_t) pid);

  if (space == NULL || space->is_stale)
    load (self, space = space != NULL ? space : reset (self, pid), time_ns);
  return space;
}

static void
mark_untold (PlbSpace *space)
{
  space->is_all_told = false;
  for (size_t i = 0; i < space->count; i++)
    space->ranges[i].is_told = false;
}

static void
copy_for_child (PlbSpaces *self, const PlbTaskBody *task, int64_t time_ns)
{
  const PlbSpace *parent = obtain (self, task->parent_pid, time_ns);
  PlbSpace *child = reset (self, task->pid);

  child->count = parent->count;
  child->is_hidden = parent->is_hidden;
  child->ranges = plb_resize (child->ranges, child->count, sizeof *child->ranges);
  for (size_t i = 0; i < child->count; i++)
    child->ranges[i] = parent->ranges[i];
  mark_untold (child);
}

/* Its last samples may still be in a ring, so a process that is gone stays until the next sweep. */
static bool
keep_living (void *value, void *unused)
{
  PlbSpace *space = value;

  if (space->is_gone)
    {
      free_space (space);
      return false;
    }
  space->is_gone = space->has_exited && kill (space->pid, 0) != 0 && errno == ESRCH;
  return true;
}

static void
note_exit (PlbSpaces *self, int pid, int64_t time_ns)
{
  PlbSpace *space = plb_table_get (&self->table, (uint32_t) pid);

  if (space != NULL)
    space->has_exited = true;
  if (time_ns - self->swept_ns >= SWEEP_PERIOD_NS)
    {
      self->swept_ns = plb_now ();
      plb_table_sift (&self->table, keep_living, NULL);
    }
}

void
plb_spaces_update (PlbSpaces *self, const PlbTapRecord *record)
{
  const PlbTaskBody *task = (const void *) record->body;
  const MappingBody *body = (const void *) record->body;

  if (record->type == PERF_RECORD_MMAP2 && body->pid > 0)
    add_region (self, obtain (self, body->pid, record->time_ns),
                &(PlbRegion){ body->pid, body->start, body->start + body->length, body->offset, body->inode,
                              body->path, record->time_ns });
  else if (record->type == PERF_RECORD_FORK && task->pid > 0 && task->pid != task->parent_pid)
    copy_for_child (self, task, record->time_ns);
  else if (record->type == PERF_RECORD_COMM && (record->misc & PERF_RECORD_MISC_COMM_EXEC) != 0)
    plb_spaces_restart (self, record->pid);
  else if (record->type == PERF_RECORD_EXIT && task->pid == task->tid)
    note_exit (self, task->pid, record->time_ns);
}

static bool
mark_stale (void *space, void *unused)
{
  ((PlbSpace *) space)->is_stale = true;
  return true;
}

void
plb_spaces_distrust (PlbSpaces *self)
{
  plb_table_sift (&self->table, mark_stale, NULL);
}

PlbSpace *
plb_spaces_get (PlbSpaces *self, int pid, int64_t time_ns)
{
  PlbSpace *space = obtain (self, pid, time_ns);
  uint32_t owner = plb_owners_get_process (self->context->owners, pid, time_ns);

  if (space->owner == owner)
    return space;
  space->owner = owner;
  mark_untold (space);
  if (space->is_hidden)
    plb_sink_warn (self->context->sink, "mappings-denied", "Record as root, or as the user that they run as.",
                   "Some processes' code has no names: this user may not read their /proc/PID/maps.");
  return space;
}

static void
tell (PlbSpaces *self, const PlbSpace *space, PlbCodeRange *range)
{
  char generated[48];

  if (range->image == NULL)
    snprintf (generated, sizeof generated, PLB_IMAGE_JIT_PREFIX "%d.map", range->maker);

  PlbMappingRecord mapping = {
    .owner = space->owner,
    .start_ns = range->time_ns,
    .address = (int64_t) range->start,
    .length = (int64_t) (range->end - range->start),
    .file_offset = (int64_t) range->offset,
    .path = range->image != NULL ? range->image->path : generated,
    .build_id = range->image != NULL ? range->image->build_id : "",
  };
  plb_sink_record (self->context->sink, &(PlbRecord){ .kind = PLB_RECORD_MAPPING, .mapping = mapping });
  range->is_told = true;
}

const PlbCodeRange *
plb_spaces_use (PlbSpaces *self, PlbSpace *space, uint64_t address)
{
  size_t index = search (space, address);

  if (index == space->count || space->ranges[index].start > address)
    return NULL;
  if (!space->ranges[index].is_told)
    tell (self, space, &space->ranges[index]);
  return &space->ranges[index];
}

void
plb_spaces_use_all (PlbSpaces *self, PlbSpace *space)
{
  for (size_t i = 0; i < space->count && !space->is_all_told; i++)
    if (!space->ranges[i].is_told)
      tell (self, space, &space->ranges[i]);
  space->is_all_told = true;
}

void
plb_spaces_use_kernel (PlbSpaces *self)
{
  if (self->has_told_kernel)
    return;
  self->has_told_kernel = true;

  const char *text
      = plb_file_take (plb_file_open (self->context->root, "/proc/sys/kernel/random/boot_id"), NULL);
  uint64_t start
      = sizeof (void *) == 8 ? UINT64_C (1) << 63 : ((uintptr_t) &text | (ARM_KERNEL_ALIGNMENT - 1)) + 1;
  char boot_id[40] = "";

  for (size_t length = 0; text != NULL && *text != '\0' && length < sizeof boot_id - 1; text++)
    if (*text != '-')
      boot_id[length++] = *text;

  PlbMappingRecord mapping = {
    .address = (int64_t) start,
    .length = (int64_t) (PLB_FRAME_FIRST_MARK - start),
    .file_offset = (int64_t) start,
    .path = PLB_IMAGE_KERNEL,
    .build_id = boot_id,
  };
  plb_sink_record (self->context->sink, &(PlbRecord){ .kind = PLB_RECORD_MAPPING, .mapping = mapping });
}
