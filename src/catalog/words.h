/* Turning what users type into words for a shell or a file name, and guessing what they meant. */
#pragma once

#include <glib.h>

/* Adds a word to a shell command, quoted only when it needs to be. */
void plb_append_word (GString *line, const char *word);
/* Returns: (transfer full): @words (nullable) as a shell command */
char *plb_join_words (const char *const *words);
/* Returns: (transfer full): a list for people, as in "a, b and 3 more", that names up to @most of @words */
char *plb_join_some (const char *const *words, guint most);
/* Returns: (transfer full): @text's letters and digits with hyphens between, or @fallback if it has none */
char *plb_make_file_word (const char *text, const char *fallback);
/* Returns: (nullable) (transfer none): the one of @words that @typed is most likely a slip for */
const char *plb_find_closest (const char *typed, const char *const *words);
