/* What the test has asked for: lines of a key and its numbers. A key that is absent has none. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void load_settings (const char *path);
size_t count_setting (const char *key);
/* Returns: 0 for a number that is not there */
uint64_t get_setting (const char *key, size_t index);
bool setting_has (const char *key, uint64_t number);
