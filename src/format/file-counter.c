#include "format/file-counter.h"

#include <string.h>

#define N_(text) text
#define MAX_EXPONENT 400

static int
digit_value (char c, unsigned base)
{
  if (c >= '0' && c <= '9')
    return c - '0';
  return base == 16 && (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

static bool
is_word_character (char c)
{
  return digit_value (c, 10) >= 0 || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* Copies up to the next option. Returns: where that is, or NULL for a bad escape */
static const char *
unescape (const char *text, char *out)
{
  for (; *text != '\0' && *text != '#'; text++, out++)
    {
      *out = *text;
      if (*text != '%')
        continue;
      if (digit_value (text[1], 16) < 0 || digit_value (text[2], 16) < 0)
        return NULL;
      if ((*out = (char) (digit_value (text[1], 16) * 16 + digit_value (text[2], 16))) == '\0')
        return NULL;
      text += 2;
    }
  *out = '\0';
  return text;
}

/* Only one with a sign counts, as printf() writes it, since "1e5" may be part of a name. */
static const char *
read_exponent (const char *text, PlbFileValue *out)
{
  double power = 1;
  int exponent = 0;

  if ((text[0] | 0x20) != 'e' || (text[1] != '-' && text[1] != '+') || digit_value (text[2], 10) < 0)
    return text;

  bool is_negative = text[1] == '-';
  for (text += 2; digit_value (*text, 10) >= 0; text++)
    exponent = exponent < MAX_EXPONENT ? exponent * 10 + digit_value (*text, 10) : exponent;
  while (exponent-- > 0)
    power *= 10;
  *out = (PlbFileValue){ is_negative ? out->real / power : out->real * power };
  return text;
}

/* The same in every locale, which strtod() is not. Returns: what follows the number */
static const char *
read_number (const char *text, PlbFileValue *out)
{
  unsigned base = text[0] == '0' && (text[1] | 0x20) == 'x' && digit_value (text[2], 16) >= 0 ? 16 : 10;
  double divisor = 1;
  int digit;

  *out = (PlbFileValue){ .is_whole = true };
  for (text += base == 16 ? 2 : 0; (digit = digit_value (*text, base)) >= 0; text++)
    {
      out->is_whole &= out->whole <= (UINT64_MAX - (unsigned) digit) / base;
      out->whole = out->whole * base + (unsigned) digit;
      out->real = out->real * base + digit;
    }
  if (out->is_whole)
    out->real = (double) out->whole;
  if (base == 16)
    return text;
  if (text[0] != '.' || digit_value (text[1], base) < 0)
    return read_exponent (text, out);

  out->is_whole = false;
  for (text++; (digit = digit_value (*text, base)) >= 0; text++)
    if (divisor < 1e15)
      {
        out->real = out->real * base + digit;
        divisor *= base;
      }
  out->real /= divisor;
  return read_exponent (text, out);
}

/* Returns: what follows the option, or NULL if it is none */
static const char *
read_option (const char *text, PlbFileCounter *out)
{
  bool is_field = strncmp (text, "#field=", 7) == 0;
  PlbFileValue value;

  if (strncmp (text, "#key=", 5) == 0)
    return unescape (text + 5, out->key);
  if (strncmp (text, "#total", 6) == 0)
    {
      out->is_total = true;
      return text + 6;
    }
  if (!is_field && strncmp (text, "#wrap=", 6) != 0)
    return NULL;

  text = read_number (strchr (text, '=') + 1, &value);
  if (!value.is_whole || value.whole == 0 || (is_field && value.whole > PLB_FILE_COUNTER_MAX_FIELD))
    return NULL;
  if (is_field)
    out->field = (unsigned) value.whole;
  else
    out->wrap = value.whole;
  out->is_total |= !is_field;
  return text;
}

const char *
plb_file_counter_parse (const char *id, PlbFileCounter *out_counter)
{
  *out_counter = (PlbFileCounter){ .field = 1 };
  if (strlen (id) >= PLB_FILE_COUNTER_MAX_ID)
    return N_ ("The path is too long. Use a shorter way to the file, as under /sys/class.");
  if (strpbrk (id, ",[]\\") != NULL || (id = unescape (id, out_counter->path)) == NULL)
    return N_ ("In a file's id, write , as %2C, [ as %5B, ] as %5D, \\ as %5C and the percent sign as %25.");

  const char *path = out_counter->path;
  if ((strncmp (path, "/sys/", 5) != 0 && strncmp (path, "/proc/", 6) != 0) || strstr (path, "/../") != NULL)
    return N_ ("Only files under /sys and /proc can be counters. Give such a file's full path.");

  while (id != NULL && *id != '\0')
    id = read_option (id, out_counter);
  return id == NULL
             ? N_ ("After the path may come #key=TEXT, #field=N, #total and #wrap=N, with N from 1 up.")
             : NULL;
}

/* A key is not part of a longer word, so that "Cached" is not found in "SwapCached", nor "cpu1" in "cpu12".
 */
static const char *
find_key (const char *text, const char *key)
{
  size_t length = strlen (key);

  for (const char *at = text; (at = strstr (at, key)) != NULL; at++)
    if ((at == text || !is_word_character (at[-1]) || !is_word_character (*key))
        && (!is_word_character (at[length]) || !is_word_character (key[length - 1])))
      return at + length;
  return NULL;
}

bool
plb_file_counter_find (const PlbFileCounter *self, const char *text, PlbFileValue *out_value)
{
  bool has_key = self->key[0] != '\0';
  const char *start = has_key ? find_key (text, self->key) : text;
  unsigned n_found = 0;

  for (const char *at = start; at != NULL && *at != '\0' && !(has_key && *at == '\n');)
    {
      /* The digits in "Core0" are no number, and the hyphen in "0-3" is no sign. */
      if (digit_value (at[*at == '.'], 10) < 0 || (at > start && is_word_character (at[-1])))
        {
          at++;
          continue;
        }

      bool is_negative = at > start && at[-1] == '-' && (at - 1 == start || !is_word_character (at[-2]));
      at = read_number (at, out_value);
      if (is_negative)
        *out_value = (PlbFileValue){ -out_value->real };
      /* Hundreds of digits make an infinity. */
      if (++n_found == self->field)
        return out_value->real - out_value->real == 0;
    }
  return false;
}
