/* Naming a new capture. */
#pragma once

/* Returns: (transfer full): @folder/@stem.plumb, or the first of @stem-2.plumb and so on that nothing has */
char *plb_find_free_path (const char *folder, const char *stem);
