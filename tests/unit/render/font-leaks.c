/* For LeakSanitizer: fontconfig keeps offsets in place of pointers, so its live memory looks lost. */
const char *__lsan_default_suppressions (void);

const char *
__lsan_default_suppressions (void)
{
  return "leak:libfontconfig.so";
}
