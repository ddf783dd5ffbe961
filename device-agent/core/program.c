#include "core/program.h"

#include "core/build-id.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOT_EXECUTABLE_FIX                                                                                   \
  "Make it executable with chmod +x, and keep it on a file system that allows programs (on Android, "        \
  "/data/local/tmp)."

static int
open_folder (const char *folder)
{
  return open (folder[0] != '\0' ? folder : ".", O_PATH | O_DIRECTORY | O_CLOEXEC);
}

typedef enum
{
  MISSING,
  FOLDER,
  PLAIN_FILE,
  RUNNABLE,
} Fitness;

static Fitness
judge (int folder_fd, const char *path)
{
  struct stat status;

  if (fstatat (folder_fd, path, &status, 0) != 0)
    return MISSING;
  if (S_ISDIR (status.st_mode))
    return FOLDER;
  return faccessat (folder_fd, path, X_OK, 0) == 0 ? RUNNABLE : PLAIN_FILE;
}

/* Leaves the fittest candidate in @out_path, so that a failure can name the nearest miss. */
static Fitness
search (int folder_fd, const char *name, const char *search_path, char out_path[PATH_MAX])
{
  snprintf (out_path, PATH_MAX, "./%s", name);

  Fitness best = judge (folder_fd, out_path);
  for (const char *at = search_path; best != RUNNABLE && *at != '\0'; at += *at == ':')
    {
      char candidate[PATH_MAX];
      int length = (int) strcspn (at, ":");
      bool fits = snprintf (candidate, sizeof candidate, "%.*s/%s", length, at, name) < PATH_MAX;
      Fitness fitness = fits && length > 0 ? judge (folder_fd, candidate) : MISSING;

      if (fitness > best)
        {
          best = fitness;
          memcpy (out_path, candidate, PATH_MAX);
        }
      at += length;
    }
  return best;
}

bool
plb_program_find (const char *name, const char *folder, const char *search_path, char out_path[PATH_MAX],
                  PlbProblem *problem)
{
  int folder_fd = open_folder (folder);
  bool is_bare = strchr (name, '/') == NULL;

  if (folder_fd < 0 || faccessat (folder_fd, ".", X_OK, 0) != 0)
    {
      plb_problem_set (problem, "bad-folder", "Choose a folder that exists on the device.",
                       "The working folder “%s” cannot be entered: %s.", folder, strerror (errno));
      plb_close (&folder_fd);
      return false;
    }

  snprintf (out_path, PATH_MAX, "%s", name);

  Fitness fitness = is_bare ? search (folder_fd, name, search_path, out_path) : judge (folder_fd, name);
  int error = errno;
  plb_close (&folder_fd);

  if (fitness == FOLDER)
    return plb_problem_set (problem, "program-not-executable", "Choose a program inside it.",
                            "“%s” is a folder, not a program.", out_path);
  if (fitness == PLAIN_FILE)
    return plb_problem_set (problem, "program-not-executable", NOT_EXECUTABLE_FIX, "“%s” is not executable.",
                            out_path);
  if (fitness == MISSING && is_bare)
    return plb_problem_set (problem, "program-missing",
                            "Check the name, or give its full path on the device.",
                            "The program “%s” was not found in the working folder or in PATH.", name);
  if (fitness == MISSING)
    return plb_problem_set (problem, "program-missing", "Check the path; it is a path on the device.",
                            "The program “%s” was not found: %s.", name, strerror (error));
  return true;
}

static const char *
name_machine (unsigned machine)
{
  switch (machine)
    {
    case EM_AARCH64:
      return "aarch64";
    case EM_ARM:
      return "armv7";
    case EM_X86_64:
      return "x86_64";
    case EM_386:
      return "i386";
    case EM_RISCV:
      return "riscv";
    default:
      return "another architecture";
    }
}

/* Finds the dynamic loader that a little-endian ELF file names within its first @size bytes. */
static const char *
find_loader (const uint8_t *head, size_t size)
{
  bool is_64 = head[EI_CLASS] == ELFCLASS64;
  uint64_t at = PLB_ELF_FIELD (head, is_64, Ehdr, e_phoff);
  uint64_t count = PLB_ELF_FIELD (head, is_64, Ehdr, e_phnum);

  for (; count > 0 && at < size - sizeof (Elf64_Phdr); count--)
    {
      uint64_t offset = PLB_ELF_FIELD (head + at, is_64, Phdr, p_offset);

      if (PLB_ELF_FIELD (head + at, is_64, Phdr, p_type) == PT_INTERP && offset < size)
        return (const char *) head + offset;
      at += is_64 ? sizeof (Elf64_Phdr) : sizeof (Elf32_Phdr);
    }
  return NULL;
}

void
plb_program_explain (const char *path, const char *folder, int error, PlbProblem *problem)
{
  uint8_t head[4096] = { 0 };
  int folder_fd = open_folder (folder);
  int fd = openat (folder_fd, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  ssize_t size = fd >= 0 ? read (fd, head, sizeof head - 1) : 0;
  bool is_elf = size >= (ssize_t) sizeof (Elf64_Ehdr) && memcmp (head, ELFMAG, SELFMAG) == 0;
  const char *machine = name_machine (PLB_ELF_FIELD (head, true, Ehdr, e_machine));
  const char *loader = is_elf ? find_loader (head, size) : NULL;

  plb_close (&fd);
  plb_close (&folder_fd);

  if (is_elf && error == ENOEXEC && strcmp (machine, plb_kernel_arch ()) != 0)
    plb_problem_set (problem, "program-wrong-architecture", "Build it for the device's architecture.",
                     "“%s” is built for %s, and this device is %s.", path, machine, plb_kernel_arch ());
  else if (loader != NULL && error == ENOENT)
    plb_problem_set (
        problem, "interpreter-missing", "Build it with the device's own toolchain, or link it statically.",
        "“%s” is built for %s and needs the loader %s, which this device lacks.", path, machine, loader);
  else if (memcmp (head, "#!", 2) == 0 && error == ENOENT)
    {
      const char *name = (const char *) head + 2 + strspn ((const char *) head + 2, " \t");
      int length = (int) strcspn (name, " \t\r\n");

      plb_problem_set (problem, "interpreter-missing",
                       name[length] == '\r' ? "Convert the script's Windows line endings to Unix ones."
                                            : "Install the interpreter, or correct the script's first line.",
                       "The interpreter %.*s, which “%s” names, was not found.", length, name, path);
    }
  else if (error == ENOEXEC)
    plb_problem_set (problem, "program-not-executable",
                     "Begin a script with a #! line; copy a damaged program again.",
                     "“%s” is not a program that this device can run.", path);
  else
    plb_problem_set (problem, "launch-failed",
                     error == EACCES ? NOT_EXECUTABLE_FIX : "Check that it runs from a shell on the device.",
                     "“%s” could not be started: %s.", path, strerror (error));
}
