#include "settings.h"
#include "calls.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct
{
  char key[32];
  const uint64_t *numbers;
  size_t n_numbers;
} Setting;

static Setting settings[64];
static uint64_t numbers[8192];

void
load_settings (const char *path)
{
  FILE *file = fopen (path, "r");
  uint64_t *next = numbers;

  require (file != NULL, path);
  for (Setting *setting = settings; fscanf (file, "%31s", setting->key) == 1; setting++)
    {
      require (setting + 1 < settings + COUNT (settings), "too many settings");
      for (setting->numbers = next; fscanf (file, "%" SCNu64, next) == 1; setting->n_numbers++)
        require (++next < numbers + COUNT (numbers), "too many numbers");
    }
  fclose (file);
}

static const Setting *
find (const char *key)
{
  const Setting *setting = settings;

  while (setting->key[0] != '\0' && strcmp (setting->key, key) != 0)
    setting++;
  return setting;
}

size_t
count_setting (const char *key)
{
  return find (key)->n_numbers;
}

uint64_t
get_setting (const char *key, size_t index)
{
  const Setting *setting = find (key);

  return index < setting->n_numbers ? setting->numbers[index] : 0;
}

bool
setting_has (const char *key, uint64_t number)
{
  const Setting *setting = find (key);

  for (size_t i = 0; i < setting->n_numbers; i++)
    if (setting->numbers[i] == number)
      return true;
  return false;
}
