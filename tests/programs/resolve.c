/* resolve CODE [DEBUG] < ADDRESSES: prints what the resolver makes of each address, as `addr2line -afiC`
 * does. With DEBUG it gets that file alone, and CODE only gives the offsets. */
#include <stdio.h>

#include "symbols/elf-file.h"
#include "symbols/resolver.h"

int
main (int argc, char **argv)
{
  if (argc < 2)
    return 2;

  const PlbImageFiles files = { argc > 2 ? NULL : argv[1], argv[argc - 1] };
  g_autoptr (PlbResolver) resolver = plb_resolver_new (&(PlbImage){ argv[1], "", argv[1] }, &files);
  g_autoptr (PlbElfFile) file = plb_elf_file_open (argv[1]);
  char line[64];

  while (file != NULL && fgets (line, sizeof line, stdin) != NULL)
    {
      guint64 address = g_ascii_strtoull (line, NULL, 16);
      guint64 offset;
      PlbSymbol symbol = { 0 };

      if (plb_elf_address_to_offset (file->elf, address, &offset))
        plb_resolver_find (resolver, offset, &symbol);
      printf ("0x%" G_GINT64_MODIFIER "x\n", address);
      for (const PlbSourceFrame *frame = symbol.frames;
           frame != NULL && frame < symbol.frames + symbol.n_frames; frame++)
        printf ("%s\n%s:%u\n", frame->function, *frame->file != '\0' ? frame->file : "??", frame->line);
    }
  return file == NULL;
}
