#pragma once

/* Returns: (transfer full): a C++ or Rust symbol as its source has it; any other as it is */
char *plb_demangle (const char *symbol);
