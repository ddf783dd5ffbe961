/* A line is the address, a colon, the bytes, a tab, and then the instruction with tabs between its parts:
 *
 *     118c: 0f 84 ce fe ff ff   \tje\t0x1060 <work.cold>
 *     1192: 48 8b 05 8f 2e 00 00\tmovq\t11919(%rip), %rax   # 0x4028 <count>
 *      514: 06 dc               \tbgt\t0x524 <work+0x1c>    @ imm = #12
 */
#include "symbols/objdump-output.h"

#define MNEMONIC_CHARS 7
#define MAX_ADDRESS_DIGITS 16

static void
clear_line (gpointer data)
{
  PlbAssemblyLine *line = data;

  g_free (line->text);
  g_free (line->label);
}

static void
cut_at (char *text, const char *mark)
{
  char *at = g_strrstr (text, mark);

  if (at != NULL)
    *at = '\0';
  g_strchomp (text);
}

/* Takes " <label>" off the end of @text, when an address comes before it. */
static void
split_label (char *text, PlbAssemblyLine *line)
{
  char *open = strstr (text, " <");
  char *digits = open;

  if (open == NULL || !g_str_has_suffix (open, ">"))
    return;
  while (digits > text && g_ascii_isxdigit (digits[-1]))
    digits--;
  if (digits == open || digits - text < 2 || strncmp (digits - 2, "0x", 2) != 0)
    return;
  line->target = g_ascii_strtoull (digits, NULL, 16);
  line->label = g_strndup (open + 2, strlen (open) - strlen (" <>"));
  *open = '\0';
}

/* Puts the operands in a column, and one space wherever there were several. */
static char *
tidy (const char *text)
{
  GString *tidied = g_string_new (NULL);
  gboolean in_mnemonic = TRUE;

  for (const char *at = text; *at != '\0'; at++)
    if (*at != ' ')
      g_string_append_c (tidied, *at);
    else if (at[1] != ' ')
      {
        while (in_mnemonic && tidied->len < MNEMONIC_CHARS)
          g_string_append_c (tidied, ' ');
        g_string_append_c (tidied, ' ');
        in_mnemonic = FALSE;
      }
  return g_string_free (tidied, FALSE);
}

static gboolean
parse_line (char *text, PlbAssemblyLine *line)
{
  char *address = text + strspn (text, " ");
  gsize n_digits = strspn (address, "0123456789abcdef");
  char *colon = address + n_digits;

  if (n_digits == 0 || n_digits > MAX_ADDRESS_DIGITS || colon[0] != ':' || !g_ascii_isspace (colon[1]))
    return FALSE;

  char *instruction = strchr (colon + 2, '\t');

  if (instruction == NULL)
    return FALSE;
  for (char *at = instruction; *at != '\0'; at++)
    if (g_ascii_iscntrl (*at))
      *at = ' ';
  cut_at (g_strchug (instruction), "@ imm = ");
  cut_at (instruction, "# imm = ");
  if (instruction[0] == '\0')
    return FALSE;
  split_label (instruction, line);
  line->address = g_ascii_strtoull (address, NULL, 16);
  line->text = tidy (g_strchomp (instruction));
  return TRUE;
}

GArray *
plb_objdump_parse (const char *output, gsize size)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (PlbAssemblyLine));

  g_array_set_clear_func (lines, clear_line);
  for (gsize start = 0; start < size;)
    {
      const char *newline = memchr (output + start, '\n', size - start);
      gsize length = newline != NULL ? (gsize) (newline - output) - start : size - start;
      g_autofree char *text = g_utf8_make_valid (output + start, (gssize) length);
      PlbAssemblyLine line = { 0 };

      if (parse_line (text, &line)
          && (lines->len == 0
              || line.address > g_array_index (lines, PlbAssemblyLine, lines->len - 1).address))
        g_array_append_val (lines, line);
      else
        clear_line (&line);
      start += length + 1;
    }
  return lines;
}
