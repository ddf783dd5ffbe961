#include "board.h"

#include <stdio.h>
#include <unistd.h>

#define GENERIC_LINES "pos:\t0\nflags:\t02100002\nmnt_id:\t26\nino:\t531\n"
#define N_OWN_FDS 64

void
board_link (Fixture *self, const char *path, const char *target)
{
  g_autofree char *full = g_build_filename (self->root, path, NULL);
  g_autofree char *folder = g_path_get_dirname (full);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  unlink (full);
  g_assert_no_errno (symlink (target, full));
}

void
board_remove (Fixture *self, const char *path)
{
  g_autofree char *full = g_build_filename (self->root, path, NULL);

  g_assert_no_errno (remove (full));
}

char *
board_dup_fdinfo (const char *driver, int client_id, const char *keys)
{
  return keys == NULL ? g_strdup (GENERIC_LINES)
                      : g_strdup_printf (GENERIC_LINES "drm-driver:\t%s\ndrm-client-id:\t%d\n%s", driver,
                                         client_id, keys);
}

void
board_add_node (Fixture *self, const char *name, const char *driver, const char *keys)
{
  gboolean is_gpu = g_str_has_prefix (name, "renderD");
  g_autofree char *text = board_dup_fdinfo (driver, 1, keys);
  char path[128], target[128];

  snprintf (path, sizeof path, "/dev/%s/%s", is_gpu ? "dri" : "accel", name);
  fixture_write (self, path, "%s", text);
  snprintf (path, sizeof path, "/sys/class/%s/%s/device/driver", is_gpu ? "drm" : "accel", name);
  snprintf (target, sizeof target, "../../../bus/platform/drivers/%s", driver);
  board_link (self, path, target);
  if (is_gpu)
    {
      snprintf (path, sizeof path, "/sys/class/drm/%s/device/drm/card%d/dev", name,
                (int) g_ascii_strtoll (name + strlen ("renderD"), NULL, 10) - 128);
      fixture_write (self, path, "226:0\n");
    }

  /* Whichever descriptor the agent gets for a node, its fdinfo is then that node's text. */
  for (int fd = 0; fd < N_OWN_FDS; fd++)
    {
      snprintf (path, sizeof path, "/proc/self/fdinfo/%d", fd);
      snprintf (target, sizeof target, "/proc/self/fd/%d", fd);
      board_link (self, path, target);
    }
}

void
board_set_client (Fixture *self, int pid, int fd, const char *path, int client_id, const char *keys)
{
  g_autofree char *text = board_dup_fdinfo ("any", client_id, keys);
  char name[64];

  snprintf (name, sizeof name, "/proc/%d/fd/%d", pid, fd);
  board_link (self, name, path);
  snprintf (name, sizeof name, "/proc/%d/fdinfo/%d", pid, fd);
  fixture_write (self, name, "%s", text);
}

void
board_close (Fixture *self, int pid, int fd)
{
  char name[64];

  snprintf (name, sizeof name, "/proc/%d/fd/%d", pid, fd);
  board_remove (self, name);
  snprintf (name, sizeof name, "/proc/%d/fdinfo/%d", pid, fd);
  fixture_write (self, name, "%s", "");
  board_remove (self, name);
}

void
board_poll_last (Fixture *self)
{
  self->context.is_ending = true;
  fixture_poll (self);
  self->context.is_ending = false;
}

typedef struct
{
  const char *id; /* NULL for the facts */
  char *answer;
} Question;

static void
on_offer (const PlbRecord *record, void *user_data)
{
  const PlbOfferRecord *offer = &record->offer;
  Question *question = user_data;

  if (question->id == NULL && question->answer == NULL)
    question->answer = g_strdup (offer->facts);
  else if (g_strcmp0 (offer->name, question->id) == 0)
    question->answer = g_strconcat (offer->available ? "available" : offer->reason,
                                    offer->is_foreign ? " (foreign)" : "", NULL);
}

char *
board_dup_offer (Fixture *self, const PlbSourceOps *ops, const char *id)
{
  PlbContext listing = { .root = self->root };
  PlbSource *source = plb_source_new (ops, &listing);
  Question question = { id };
  PlbBuffer offers = { 0 };

  plb_source_write_offers (source, &offers);
  g_assert_true (plb_records_decode (offers.data, offers.size, on_offer, &question));
  plb_buffer_clear (&offers);
  plb_source_free (source);
  g_assert_nonnull (question.answer);
  return question.answer;
}

char *
board_dup_facts (Fixture *self, const PlbSourceOps *ops)
{
  return board_dup_offer (self, ops, NULL);
}
