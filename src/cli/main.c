#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "catalog/words.h"
#include "cli/cli.h"

static const struct
{
  const char *name;
  int (*run) (int argc, char **argv);
  const char *summary;
} commands[] = {
  { "devices", plb_cli_devices, N_ ("List the devices that can be profiled") },
  { "pair", plb_cli_pair, N_ ("Pair with a device for wireless debugging") },
  { "install-agent", plb_cli_install_agent, N_ ("Put the agent on a device, and start it as a server") },
  { "apps", plb_cli_apps, N_ ("List an Android device's applications") },
  { "counters", plb_cli_counters, N_ ("List what a device can measure") },
  { "templates", plb_cli_templates, N_ ("List the ready-made sets of counters") },
  { "record", plb_cli_record, N_ ("Record a capture") },
  { "collect", plb_cli_record, N_ ("The same as record") },
  { "fetch", plb_cli_fetch, N_ ("List the captures left on a device, or copy one here") },
  { "info", plb_cli_info, N_ ("Describe a capture") },
  { "symbols", plb_cli_symbols, N_ ("Add symbols to a capture, and list its images") },
  { "report", plb_cli_report, N_ ("Print a table from a capture") },
  { "export", plb_cli_export, N_ ("Write a capture in another tool's format, or as a picture") },
  { "import", plb_cli_import, N_ ("Make a capture of another tool's trace, or of CSV") },
  { "analyze-kernel", plb_cli_analyze_kernel,
    N_ ("Compile OpenCL source on a device, and describe its kernels") },
};

static void
print_usage (FILE *stream)
{
  fprintf (stream, "%s\n\n", _ ("Usage: plumbline-cli COMMAND [OPTION...]"));
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "  %-16s%s\n", commands[i].name, _ (commands[i].summary));
  fprintf (stream, "\n%s\n", _ ("\"plumbline-cli COMMAND --help\" lists a command's options. To begin:"));
  fputs ("  plumbline-cli record -o first.plumb -- ls -R /usr/include\n"
         "  plumbline-cli report first.plumb\n",
         stream);
}

static int
dispatch (int argc, char **argv)
{
  const char *names[G_N_ELEMENTS (commands) + 1] = { NULL };

  if (argc < 2)
    {
      print_usage (stderr);
      return PLB_EXIT_USAGE;
    }
  if (g_str_equal (argv[1], "help") && argc > 2)
    return dispatch (3, (char *[]){ argv[0], argv[2], "--help", NULL });
  if (g_strv_contains ((const char *[]){ "--help", "-h", "help", NULL }, argv[1]))
    {
      print_usage (stdout);
      return PLB_EXIT_DONE;
    }
  if (g_str_equal (argv[1], "--version"))
    {
      puts ("plumbline-cli " PLB_VERSION);
      return PLB_EXIT_DONE;
    }

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (argv[1], names[i] = commands[i].name))
      {
        g_autofree char *name = g_strconcat ("plumbline-cli ", argv[1], NULL);

        g_set_prgname (name);
        return commands[i].run (argc - 1, argv + 1);
      }

  const char *closest = plb_find_closest (argv[1], names);
  plb_cli_tell (_ ("plumbline-cli: There is no command “%s”."), argv[1]);
  if (closest != NULL)
    plb_cli_tell (_ ("Did you mean “%s”?"), closest);
  else
    print_usage (stderr);
  return PLB_EXIT_USAGE;
}

/* GLib's own would turn what it prints, such as --help, into question marks in the C locale. */
static void
print_as_is (const char *text)
{
  fputs (text, stdout);
}

/* Otherwise the capture file could take a closed one's number, and have our messages written into it. */
static void
open_standard_streams (void)
{
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl (fd, F_GETFD) < 0)
      open ("/dev/null", O_RDWR);
}

int
main (int argc, char **argv)
{
  open_standard_streams ();
  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, PLB_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
  g_set_print_handler (print_as_is);

  int status = dispatch (argc, argv);
  if (fflush (stdout) == 0 && !ferror (stdout))
    return status;

  plb_cli_tell (_ ("plumbline-cli: Could not write the result: %s."), g_strerror (errno));
  return PLB_EXIT_FAILED;
}
