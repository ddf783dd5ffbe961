#include "layers/opencl/builds.h"

#include "layers/opencl/commands.h"

#define HASH_LENGTH 17
#define MAX_NOTED 4096

typedef struct
{
  const char *name;
  const char *options;
  int64_t start_ns; /* 0 if it is not recorded */
  char hash[HASH_LENGTH];
} Build;

/* The programs and hashes that this capture has had. */
static uint64_t noted[2 * MAX_NOTED];
static size_t n_noted;
static uint32_t noted_capture;

/* The capture during which the process first built a program, plus one. */
static _Atomic uint64_t first_build;

static uint64_t
add_to_hash (uint64_t hash, const char *text)
{
  do
    hash = (hash ^ (unsigned char) *text) * 0x100000001b3;
  while (*text++ != '\0');
  return hash;
}

/* Returns: whether this capture has yet to meet @key, which is not 0; or @when_full, if that is unknown */
static bool
is_new (uint64_t key, bool when_full)
{
  uint32_t capture = plb_report_get_capture ();
  size_t i = (size_t) ((key * 0x9e3779b97f4a7c15) >> 32) % (2 * MAX_NOTED);
  bool result;

  pthread_mutex_lock (&plb_cl_lock);
  if (noted_capture != capture)
    {
      memset (noted, 0, sizeof noted);
      n_noted = 0;
      noted_capture = capture;
    }
  while (noted[i] != 0 && noted[i] != key)
    i = (i + 1) % (2 * MAX_NOTED);
  result = noted[i] == 0 && (n_noted < MAX_NOTED || when_full);
  if (noted[i] == 0 && n_noted < MAX_NOTED)
    {
      noted[i] = key;
      n_noted++;
    }
  pthread_mutex_unlock (&plb_cl_lock);
  return result;
}

/* Returns: (transfer full) (nullable): the source, which a program made from a binary lacks */
static char *
dup_source (cl_program program)
{
  size_t size = 0;
  char *text;

  if (program == NULL
      || plb_cl ()->clGetProgramInfo (program, CL_PROGRAM_SOURCE, 0, NULL, &size) != CL_SUCCESS || size <= 1
      || (text = calloc (1, size + 1)) == NULL)
    return NULL;
  plb_cl ()->clGetProgramInfo (program, CL_PROGRAM_SOURCE, size, text, NULL);
  return text;
}

static void
note (const char *what, const char *hash, const char *text)
{
  char key[64];

  snprintf (key, sizeof key, "opencl.%s.%s", what, hash);
  plb_report_note (key, text);
}

/* The hash covers the options, since one source is often built in several ways. */
static void
note_program (cl_program program, const char *options, char out_hash[HASH_LENGTH])
{
  char *source = dup_source (program);
  uint64_t hash;

  if (source == NULL)
    return;
  hash = add_to_hash (add_to_hash (0xcbf29ce484222325, source), options);
  snprintf (out_hash, HASH_LENGTH, "%016" PRIx64, hash);
  if (is_new (hash | 1, true))
    {
      note ("source", out_hash, source);
      note ("options", out_hash, options);
    }
  free (source);
}

void
plb_cl_note_kernel (cl_kernel kernel, cl_device_id device)
{
  const cl_icd_dispatch *cl = plb_cl ();
  char hash[HASH_LENGTH];
  cl_program program;
  size_t size = 0;
  char *options;

  if (first_build == (uint64_t) plb_report_get_capture () + 1
      || cl->clGetKernelInfo (kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL) != CL_SUCCESS
      || !is_new ((uintptr_t) program, false)
      || cl->clGetProgramBuildInfo (program, device, CL_PROGRAM_BUILD_OPTIONS, 0, NULL, &size) != CL_SUCCESS
      || (options = calloc (1, size + 1)) == NULL)
    return;
  cl->clGetProgramBuildInfo (program, device, CL_PROGRAM_BUILD_OPTIONS, size + 1, options, NULL);
  note_program (program, options, hash);
  free (options);
}

/* The notes go first, so that the capture has the source that crashed the compiler. */
static Build
begin_build (const char *name, cl_program program, const char *options)
{
  Build build = { .name = name, .options = options != NULL ? options : "" };
  uint64_t none = 0;
  bool is_on;

  plb_cl ();
  is_on = plb_report_poll ();
  atomic_compare_exchange_strong (&first_build, &none, (uint64_t) plb_report_get_capture () + 1);
  if (is_on)
    {
      plb_cl_watch_process ();
      note_program (program, build.options, build.hash);
      build.start_ns = plb_report_now ();
    }
  return build;
}

static cl_int
end_build (const Build *build, cl_int status)
{
  PlbReportArgument arguments[3];
  PlbReportSlice slice = { .name = build->name, .start_ns = build->start_ns, .arguments = arguments };

  if (build->start_ns == 0)
    return status;

  slice.end_ns = plb_report_now ();
  if (*build->hash != '\0')
    arguments[slice.n_arguments++] = plb_report_string ("program", build->hash);
  if (*build->options != '\0')
    arguments[slice.n_arguments++] = plb_report_string ("options", build->options);
  if (status != CL_SUCCESS)
    arguments[slice.n_arguments++] = plb_report_int ("error", status);
  plb_report_slice (NULL, &slice);
  return status;
}

PLB_EXPORT cl_int
clBuildProgram (cl_program program, cl_uint n_devices, const cl_device_id *devices, const char *options,
                void (*notify) (cl_program, void *), void *data)
{
  Build build = begin_build (__func__, program, options);

  return end_build (&build, plb_cl ()->clBuildProgram (program, n_devices, devices, options, notify, data));
}

PLB_EXPORT cl_int
clCompileProgram (cl_program program, cl_uint n_devices, const cl_device_id *devices, const char *options,
                  cl_uint n_headers, const cl_program *headers, const char **header_names,
                  void (*notify) (cl_program, void *), void *data)
{
  Build build = begin_build (__func__, program, options);

  return end_build (&build, plb_cl ()->clCompileProgram (program, n_devices, devices, options, n_headers,
                                                         headers, header_names, notify, data));
}

PLB_EXPORT cl_program
clLinkProgram (cl_context context, cl_uint n_devices, const cl_device_id *devices, const char *options,
               cl_uint n_programs, const cl_program *programs, void (*notify) (cl_program, void *),
               void *data, cl_int *out_error)
{
  Build build = begin_build (__func__, NULL, options);
  cl_int status = CL_INVALID_OPERATION;
  cl_program linked = plb_cl ()->clLinkProgram (context, n_devices, devices, options, n_programs, programs,
                                                notify, data, &status);

  if (out_error != NULL)
    *out_error = status;
  end_build (&build, status);
  return linked;
}
