#include "gpus/gpus-private.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define SEPARATORS " -_"
#define IMMORTALIS "Immortalis"

/* The part of a name that tells products apart: "Mali-G78AE MP14" has the letter g and the digits 78. It
 * points into that name. */
typedef struct
{
  char letter; /* in lower case; 0 for none */
  const char *digits;
  size_t n_digits; /* with the x's of a series, as in 7xx */
} Model;

static const char *
skip_word (const char *text, const char *word)
{
  if (strncasecmp (text, word, strlen (word)) == 0)
    text += strlen (word);
  return text + strspn (text, SEPARATORS);
}

/* Returns: what follows the brand in @name, or all of it. @out_vendor is -1 if there is no brand. */
static const char *
skip_brand (const char *name, int *out_vendor)
{
  static const struct
  {
    const char *word;
    PlbGpuVendor vendor;
  } brands[] = { { "Mali", PLB_GPU_MALI }, { IMMORTALIS, PLB_GPU_MALI }, { "Adreno", PLB_GPU_ADRENO } };

  for (size_t i = 0; i < sizeof brands / sizeof *brands; i++)
    {
      const char *found = strcasestr (name, brands[i].word);

      if (found == NULL)
        continue;
      *out_vendor = (int) brands[i].vendor;
      return skip_word (skip_word (skip_word (found, brands[i].word), "(TM)"), IMMORTALIS);
    }
  *out_vendor = -1;
  return name + strspn (name, SEPARATORS);
}

static Model
read_model (const char *name, PlbGpuVendor *out_vendor)
{
  int vendor = -1;
  const char *text = skip_brand (name, &vendor);
  Model model = { 0 };

  if (vendor < 0)
    vendor = *text == 'g' || *text == 'G' ? PLB_GPU_MALI : PLB_GPU_ADRENO;
  /* The kernel writes a740, and Mesa FD740. */
  if (vendor == PLB_GPU_ADRENO)
    text = skip_word (skip_word (text, "FD"), "a");
  if (*text != '\0' && strchr (DIGITS, *text) == NULL)
    model.letter = (char) (*text++ | 0x20);
  model.digits = text;
  model.n_digits = strspn (text, DIGITS);
  if (model.n_digits == 1 && strncasecmp (text + 1, "xx", 2) == 0)
    model.n_digits = 3;
  *out_vendor = (PlbGpuVendor) vendor;
  return model;
}

static bool
is_product (const PlbGpuProduct *product, PlbGpuVendor vendor, Model model)
{
  PlbGpuVendor its_vendor;
  Model its = read_model (product->name, &its_vendor);

  return its_vendor == vendor && its.letter == model.letter && its.n_digits == model.n_digits
         && strncasecmp (its.digits, model.digits, model.n_digits) == 0;
}

static const PlbGpuFamily *
find_newest_immortalis (void)
{
  for (size_t i = plb_gpu_n_products; i-- > 0;)
    if (strstr (plb_gpu_products[i].name, IMMORTALIS) != NULL)
      return plb_gpu_products[i].family;
  return NULL;
}

const PlbGpuFamily *
plb_gpu_find_by_name (const char *name)
{
  PlbGpuVendor vendor;
  Model model = read_model (name, &vendor);

  if (model.n_digits == 0)
    return model.letter == 0 && strcasestr (name, IMMORTALIS) != NULL ? find_newest_immortalis () : NULL;

  for (size_t i = 0; i < plb_gpu_n_products; i++)
    if (is_product (&plb_gpu_products[i], vendor, model))
      return plb_gpu_products[i].family;

  /* Any other Adreno goes by its series. With more digits it is a name that KGSL made of an opaque chip id,
   * such as Adreno67510v2 for a 740, and the first digit means nothing. */
  if (vendor != PLB_GPU_ADRENO || model.letter != 0 || model.n_digits != 3)
    return NULL;
  const PlbGpuProduct *series = plb_gpu_find_by_id (vendor, (unsigned) (*model.digits - '0'));
  return series != NULL ? series->family : NULL;
}

const PlbGpuProduct *
plb_gpu_find_by_id (PlbGpuVendor vendor, unsigned id)
{
  for (size_t i = 0; i < plb_gpu_n_products; i++)
    if (plb_gpu_products[i].id == id && plb_gpu_products[i].family->vendor == vendor)
      return &plb_gpu_products[i];
  return NULL;
}

const char *
plb_gpu_name_block (PlbGpuVendor vendor, unsigned block)
{
  for (const PlbGpuBlock *known = plb_gpu_blocks; known->name != NULL; known++)
    if (known->vendor == vendor && known->number == block)
      return known->name;
  return "";
}
