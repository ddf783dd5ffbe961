#include "layers/analyzer/answer.h"

#include "layers/analyzer/protocol.h"
#include "layers/libc/libc.h"

static int answer_fd = -1;

void
plb_answer_begin (void)
{
  answer_fd = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2 (STDERR_FILENO, STDOUT_FILENO);
  plb_answer ("hello", "");
}

static void
write_all (const char *text, size_t size)
{
  while (size > 0)
    {
      ssize_t count = write (answer_fd, text, size);

      if (count < 0 && errno == EINTR)
        continue;
      if (count <= 0)
        return;
      text += count;
      size -= (size_t) count;
    }
}

void
plb_answer (const char *key, const char *value)
{
  char line[4096];
  /* The first newline ends a line that a crash, or a shell, left open. */
  size_t size = (size_t) snprintf (line, sizeof line, "\n" PLB_ANALYZER_PREFIX "%s ", key);

  for (const unsigned char *at = (const unsigned char *) value; *at != '\0'; at++)
    {
      if (*at >= ' ' && *at <= '~' && *at != '%')
        line[size++] = (char) *at;
      else
        size += (size_t) snprintf (line + size, sizeof "%XX", "%%%02X", *at);
      if (size > sizeof line - sizeof "%XX")
        {
          write_all (line, size);
          size = 0;
        }
    }
  line[size++] = '\n';
  write_all (line, size);
}

void
plb_answer_number (const char *key, int64_t value)
{
  char text[24];

  snprintf (text, sizeof text, "%" PRId64, value);
  plb_answer (key, text);
}

void
plb_answer_taking (const char *key, char *text)
{
  if (text != NULL)
    plb_answer (key, text);
  free (text);
}
