#include <config.h>

#include "catalog/template.h"

#include <errno.h>
#include <fnmatch.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "catalog/files.h"
#include "catalog/json.h"
#include "catalog/metrics.h"
#include "catalog/program.h"
#include "catalog/words.h"
#include "data/templates-resources.h"
#include "format/file-counter.h"

#define RESOURCE_FOLDER "/org/plumbline/Plumbline/templates/"
#define INTERVALS "frame.interval"
#define SUFFIX ".json"

static const char *const known_keys[] = { "title",   "description",    "counters",    "derived", "files",
                                          "rate_hz", "sample_rate_hz", "call_stacks", NULL };

void
plb_template_free (PlbTemplate *self)
{
  if (self == NULL)
    return;
  g_free (self->name);
  g_free (self->title);
  g_free (self->description);
  g_strfreev (self->counters);
  g_clear_pointer (&self->derived, g_ptr_array_unref);
  g_free (self->path);
  g_free (self);
}

static char *
dup_user_folder (void)
{
  return g_build_filename (g_get_user_config_dir (), "plumbline", "templates", NULL);
}

static char *
dup_user_path (const char *name)
{
  g_autofree char *folder = dup_user_folder ();

  return g_strconcat (folder, "/", name, SUFFIX, NULL);
}

static void
settle_sampling (PlbTemplate *self)
{
  g_auto (GStrv) written = self->counters;

  self->sampling.rate_hz = plb_sampling_get_rate (&self->sampling, (const char *const *) written);
  self->sampling.has_rate = self->sampling.rate_hz > 0;
  self->counters = plb_sampling_switch ((const char *const *) written, self->sampling.has_rate);
}

static PlbTemplate *
parse (const char *file_name, const char *text, gsize size, GError **error)
{
  g_autoptr (JsonObject) object = plb_json_parse_object (text, size, error);
  g_autoptr (PlbTemplate) self = g_new0 (PlbTemplate, 1);
  gint64 rate_hz = 0;

  self->name = g_filename_display_basename (file_name);
  if (g_str_has_suffix (self->name, SUFFIX))
    self->name[strlen (self->name) - strlen (SUFFIX)] = '\0';
  self->title = g_strdup (self->name);
  self->description = g_strdup ("");
  self->counters = g_new0 (char *, 1);
  self->derived = plb_definitions_new ();

  if (object == NULL || !plb_json_check_keys (object, known_keys, error)
      || !plb_json_get_string (object, "title", &self->title, error)
      || !plb_json_get_string (object, "description", &self->description, error)
      || !plb_json_get_strings (object, "counters", &self->counters, error)
      || !plb_json_get_integer (object, "rate_hz", PLB_MIN_RATE_HZ, PLB_MAX_RATE_HZ, &rate_hz, error)
      || !plb_sampling_read (&self->sampling, object, error)
      || !plb_definitions_read (self->derived, object, error)
      || !plb_files_read (self->derived, object, error) || !plb_programs_check (self->derived, error))
    return NULL;

  for (GStrv counter = self->counters; *counter != NULL; counter++)
    g_strstrip (*counter);
  settle_sampling (self);
  if (self->counters[0] == NULL && self->derived->len == 0)
    {
      g_set_error_literal (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID,
                           _ ("It lists no counters. Add some, such as \"counters\": [\"cpu.usage\"]."));
      return NULL;
    }
  self->rate_hz = (guint) rate_hz;
  return g_steal_pointer (&self);
}

static void
translate (char **text)
{
  g_autofree char *original = *text;

  *text = g_strdup (g_dgettext (GETTEXT_PACKAGE, original));
}

static PlbTemplate *
load_built_in (const char *file_name)
{
  g_autofree char *path = g_strconcat (RESOURCE_FOLDER, file_name, NULL);
  g_autoptr (GBytes) bytes = g_resource_lookup_data (plb_templates_get_resource (), path, 0, NULL);
  PlbTemplate *self = NULL;

  if (bytes != NULL)
    self = parse (file_name, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), NULL);
  if (self != NULL)
    {
      translate (&self->title);
      translate (&self->description);
    }
  for (guint i = 0; self != NULL && i < self->derived->len; i++)
    {
      translate (&((PlbDefinition *) self->derived->pdata[i])->title);
      translate (&((PlbDefinition *) self->derived->pdata[i])->description);
    }
  return self;
}

static PlbTemplate *
load_gpu (const PlbGpuFamily *family)
{
  const PlbGpuTemplate *source = plb_gpu_family_get_template (family);
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  PlbTemplate *self = g_new0 (PlbTemplate, 1);

  /* First which frames are slow, then whether the GPU or the CPU is the busy one, and then why. */
  g_strv_builder_add_many (ids, PLB_FRAME_TIMES_ID, "gpu.usage", "gpu.frequency", "process.cpu_time",
                           "cpu.usage", PLB_GPU_TIMELINE_ID, NULL);
  g_strv_builder_addv (ids, (const char **) source->counters);
  self->name = g_strdup (family->key);
  self->title = g_strdup (family->title);
  self->description = g_strdup (_ (source->description));
  self->counters = g_strv_builder_end (ids);
  self->derived = plb_definitions_new ();
  self->gpu = family;
  return self;
}

static PlbTemplate *
load_file (const char *path, GError **error)
{
  /* One byte over the limit is enough to refuse a file of any size. */
  g_autofree char *text = g_malloc (PLB_JSON_MAX_SIZE + 1);
  g_autofree char *name = g_filename_display_name (path);
  FILE *file = fopen (path, "re");
  gsize size = file != NULL ? fread (text, 1, PLB_JSON_MAX_SIZE + 1, file) : 0;
  PlbTemplate *self = NULL;

  if (file == NULL || ferror (file))
    g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID, "%s.", g_strerror (errno));
  else
    self = parse (path, text, size, error);
  if (file != NULL)
    fclose (file);

  if (self == NULL)
    g_prefix_error (error, _ ("Could not read the template %s: "), name);
  else
    self->path = g_canonicalize_filename (path, NULL);
  return self;
}

static void
put (GPtrArray *templates, PlbTemplate *template)
{
  for (guint i = 0; i < templates->len; i++)
    if (g_str_equal (((PlbTemplate *) templates->pdata[i])->name, template->name))
      g_ptr_array_remove_index (templates, i);
  g_ptr_array_add (templates, template);
}

static int
compare_templates (gconstpointer a, gconstpointer b)
{
  const PlbTemplate *first = *(PlbTemplate *const *) a;
  const PlbTemplate *second = *(PlbTemplate *const *) b;
  int order
      = g_str_equal (second->name, PLB_DEFAULT_TEMPLATE) - g_str_equal (first->name, PLB_DEFAULT_TEMPLATE);

  if (order == 0 && first->gpu != second->gpu)
    return first->gpu == NULL || (second->gpu != NULL && first->gpu < second->gpu) ? -1 : 1;
  return order != 0 ? order : strcmp (first->name, second->name);
}

GPtrArray *
plb_templates_list (GPtrArray *problems)
{
  GPtrArray *templates = g_ptr_array_new_with_free_func ((GDestroyNotify) plb_template_free);
  g_auto (GStrv) built_in
      = g_resource_enumerate_children (plb_templates_get_resource (), RESOURCE_FOLDER, 0, NULL);
  g_autofree char *folder = dup_user_folder ();
  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);

  for (GStrv name = built_in; *name != NULL; name++)
    put (templates, load_built_in (*name));
  for (gsize i = 0; i < plb_gpu_n_families; i++)
    put (templates, load_gpu (&plb_gpu_families[i]));

  for (const char *name; files != NULL && (name = g_dir_read_name (files)) != NULL;)
    if (name[0] != '.' && g_str_has_suffix (name, SUFFIX))
      {
        g_autofree char *path = g_build_filename (folder, name, NULL);
        g_autoptr (GError) error = NULL;
        PlbTemplate *template = load_file (path, &error);

        if (template != NULL)
          put (templates, template);
        else if (problems != NULL)
          g_ptr_array_add (problems, g_strdup (error->message));
      }

  g_ptr_array_sort (templates, compare_templates);
  return templates;
}

gboolean
plb_template_is_for (const PlbTemplate *self, const PlbGpuFamily *family)
{
  return family != NULL && g_str_equal (self->name, family->key);
}

void
plb_templates_put_first (GPtrArray *templates, const PlbGpuFamily *family)
{
  for (guint i = 0; i < templates->len; i++)
    if (plb_template_is_for (templates->pdata[i], family))
      g_ptr_array_insert (templates, 0, g_ptr_array_steal_index (templates, i));
}

char *
plb_template_dup_label (const PlbTemplate *self, const PlbGpuFamily *detected)
{
  /* Translators: %s is the template for the GPU that the device has. */
  return plb_template_is_for (self, detected) ? g_strdup_printf (_ ("%s (detected)"), self->title)
                                              : g_strdup (self->title);
}

static void
report_unknown (const char *name, GError **error)
{
  g_autoptr (GPtrArray) templates = plb_templates_list (NULL);
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < templates->len; i++)
    g_string_append_printf (names, i > 0 ? ", %s" : "%s", ((PlbTemplate *) templates->pdata[i])->name);
  g_set_error (error, PLB_CONFIG_ERROR, PLB_CONFIG_ERROR_INVALID,
               _ ("There is no template “%s”. Give a JSON file, or one of: %s."), name, names->str);
}

/* The catalogue finds a GPU in "g610-tuning" too, but that is more likely a template that is not there. */
static gboolean
is_product_name (const char *name)
{
  return g_utf8_validate (name, -1, NULL)
         && g_regex_match_simple (
             "^(immortalis|\\D*\\d+(xx|ae|l|v\\d+)?"
             "([ _-]+(ultra|premium|pro|immortalis|m[cp]\\d+|r\\d+p\\d+|5th generation))*)$",
             name, G_REGEX_CASELESS, 0);
}

PlbTemplate *
plb_template_load (const char *name_or_path, GError **error)
{
  if (strchr (name_or_path, '/') != NULL || g_str_has_suffix (name_or_path, SUFFIX))
    return load_file (name_or_path, error);

  g_autofree char *user_path = dup_user_path (name_or_path);
  if (g_file_test (user_path, G_FILE_TEST_EXISTS))
    return load_file (user_path, error);

  g_autofree char *file_name = g_strconcat (name_or_path, SUFFIX, NULL);
  PlbTemplate *self = load_built_in (file_name);
  if (self != NULL)
    return self;

  if (g_file_test (name_or_path, G_FILE_TEST_IS_REGULAR))
    return load_file (name_or_path, error);

  const PlbGpuFamily *family = is_product_name (name_or_path) ? plb_gpu_find_by_name (name_or_path) : NULL;
  if (family != NULL)
    return g_str_equal (family->key, name_or_path) ? load_gpu (family)
                                                   : plb_template_load (family->key, error);
  report_unknown (name_or_path, error);
  return NULL;
}

char *
plb_template_path_for_title (const char *title)
{
  g_autofree char *word = plb_make_file_word (title, "template");
  g_autofree char *name = g_utf8_strdown (word, -1);

  return dup_user_path (name);
}

gboolean
plb_template_save (const char *path, const char *title, const char *const *counters, const GPtrArray *derived,
                   const PlbSampling *sampling, gboolean replace, GError **error)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_filename_display_name (path);

  if (!replace && g_file_test (path, G_FILE_TEST_EXISTS))
    {
      g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_EXIST, _ ("%s already exists."), name);
      return FALSE;
    }

  json_builder_begin_object (builder);
  plb_json_add_string (builder, "title", title);
  plb_json_add_strings (builder, "counters", counters);
  if (sampling != NULL && g_strv_contains (counters, PLB_SAMPLES_ID))
    plb_sampling_write (sampling, builder);
  plb_definitions_write (derived, builder);
  json_builder_end_object (builder);

  g_autofree char *json = plb_json_finish (builder, TRUE);
  g_autofree char *text = g_strconcat (json, "\n", NULL);

  /* Should this fail, the next step says why. */
  g_mkdir_with_parents (folder, 0777);
  return g_file_set_contents (path, text, -1, error);
}

gboolean
plb_offer_matches (const char *pattern, const char *id)
{
  gsize length = strlen (id);

  /* A star in a file's id is for the device to expand. */
  if (g_str_equal (id, PLB_SAMPLES_ID) || (plb_is_file_counter (id) && plb_is_file_counter (pattern)))
    return g_str_equal (pattern, id);
  if (g_str_equal (id, PLB_GPU_TIMELINE_ID))
    return g_str_equal (pattern, id);
  /* All of Android's categories at once would slow the whole device. */
  if (g_str_has_prefix (id, PLB_ATRACE_PREFIX) && !g_str_equal (id, PLB_ATRACE_APP_ID)
      && !g_str_has_prefix (pattern, PLB_ATRACE_PREFIX))
    return FALSE;
  if (strncmp (pattern, id, length) == 0 && pattern[length] == '[')
    {
      gsize n_digits = strspn (pattern + length + 1, "0123456789");

      if (n_digits > 0 && g_str_equal (pattern + length + 1 + n_digits, "]"))
        return TRUE;
    }
  return fnmatch (pattern, id, 0) == 0;
}

gboolean
plb_counter_matches (const char *pattern, const char *id)
{
  /* Each is how an id begins, and how the ids of its tracks do. */
  static const char *const sources[][2] = {
    { PLB_ATRACE_PREFIX, "thread.slices" },
    { PLB_ATRACE_PREFIX, "process.async." },
    { PLB_ATRACE_PREFIX, "process.counter." },
    { PLB_FRAMES_ID, "frame." },
    { PLB_RAILS_ID, "power.rail" },
    { PLB_GPU_COUNTERS_ID, "gpu.counter." },
    { PLB_GPU_STAGES_ID, "gpu.stage" },
    { PLB_GPU_TIMELINE_ID, "gpu.workload" },
    { PLB_GPU_TIMELINE_ID, "gpu.calls" },
    { PLB_GPU_TIMELINE_ID, "gpu.stage" },
    { PLB_GPU_TIMELINE_ID, INTERVALS },
    { PLB_FRAME_TIMES_ID, INTERVALS },
    { PLB_ANNOTATIONS_ID, INTERVALS },
    { PLB_ANNOTATIONS_ID, "app." },
  };

  if (g_str_equal (pattern, PLB_FRAMES_ID) && g_str_has_prefix (id, INTERVALS))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (sources); i++)
    if (g_str_has_prefix (pattern, sources[i][0]) && g_str_has_prefix (id, sources[i][1]))
      return TRUE;
  return plb_offer_matches (pattern, id);
}
