#include "layers/analyzer/compile.h"

#include "layers/analyzer/answer.h"
#include "layers/analyzer/protocol.h"
#include "layers/libc/libc.h"

#define ARGUMENTS_OPTION "-cl-kernel-arg-info "

typedef struct
{
  const PlbDriver *cl;
  cl_platform_id platform;
  cl_device_id device;
  char *options;
  char *source;
  cl_context context;
  /* A second build, for a driver that keeps the arguments only when asked to. The log and the figures are
   * always of the build with the user's own options. */
  cl_program annotated;
  bool tried_annotating;
} Job;

static bool
read_all (char *to, size_t size)
{
  while (size > 0)
    {
      ssize_t count = read (STDIN_FILENO, to, size);

      if (count < 0 && errno == EINTR)
        continue;
      if (count <= 0)
        return false;
      to += count;
      size -= (size_t) count;
    }
  return true;
}

/* Returns: (nullable) */
static char *
read_text (size_t size)
{
  char *text = size <= PLB_ANALYZER_MAX_SOURCE ? calloc (size + 1, 1) : NULL;

  if (text != NULL && read_all (text, size))
    return text;
  free (text);
  return NULL;
}

static bool
read_request (Job *job)
{
  char line[64] = "";
  char *at = line;

  for (size_t size = 0; size == 0 || line[size - 1] != '\n'; size++)
    if (size == sizeof line - 1 || !read_all (line + size, 1))
      return false;

  size_t position = strtoul (at, &at, 10);
  size_t options_size = strtoul (at, &at, 10);
  size_t source_size = strtoul (at, &at, 10);
  if (*at != '\n' || position >= job->cl->n_devices)
    return false;
  job->platform = job->cl->platforms[position];
  job->device = job->cl->devices[position];
  return (job->options = read_text (options_size)) != NULL && (job->source = read_text (source_size)) != NULL;
}

static void
refuse (const char *call, cl_int code)
{
  char text[64];

  snprintf (text, sizeof text, "%s %d", call, (int) code);
  plb_answer ("refused", text);
}

/* Returns: (nullable): the program, whether or not it was built */
static cl_program
build (const Job *job, const char *options, cl_int *out_code)
{
  const char *source = job->source;
  cl_program program = job->cl->CreateProgramWithSource (job->context, 1, &source, NULL, out_code);

  if (program != NULL)
    *out_code
        = job->cl->BuildProgram (program, 1, &job->device, *options != '\0' ? options : NULL, NULL, NULL);
  return program;
}

static void
annotate (Job *job)
{
  size_t size = sizeof ARGUMENTS_OPTION + strlen (job->options);
  char *options = malloc (size);
  cl_int code = CL_SUCCESS;

  job->tried_annotating = true;
  if (options == NULL)
    return;
  snprintf (options, size, ARGUMENTS_OPTION "%s", job->options);

  cl_program program = build (job, options, &code);
  job->annotated = code == CL_SUCCESS ? program : NULL;
  free (options);
}

static bool
knows_arguments (const Job *job, cl_kernel kernel)
{
  size_t size = 0;

  return job->cl->GetKernelArgInfo (kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, &size) == CL_SUCCESS && size > 1;
}

/* A loader exports the call whatever its driver's age. */
static bool
can_ask_for_arguments (const Job *job)
{
  char *version = PLB_CL_TEXT (job->cl->GetDeviceInfo, job->device, CL_DEVICE_VERSION);
  bool is_old = version != NULL
                && (strstr (version, "OpenCL 1.0") == version || strstr (version, "OpenCL 1.1") == version);

  free (version);
  return !is_old && job->cl->GetKernelArgInfo != NULL;
}

/* Returns: (nullable): a kernel like @kernel that can tell its arguments */
static cl_kernel
find_informant (Job *job, cl_kernel kernel, const char *name)
{
  if (!can_ask_for_arguments (job))
    return NULL;
  if (knows_arguments (job, kernel))
    return kernel;
  if (!job->tried_annotating)
    annotate (job);
  kernel = job->annotated != NULL ? job->cl->CreateKernel (job->annotated, name, NULL) : NULL;
  return kernel != NULL && knows_arguments (job, kernel) ? kernel : NULL;
}

static void
describe_argument (const PlbDriver *cl, cl_kernel kernel, cl_uint index)
{
  static const char *const spaces[] = { "global", "local", "constant", "private" };
  static const char *const accesses[] = { "read_only", "write_only", "read_write", "none" };
  char *name = PLB_CL_TEXT (cl->GetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME);
  cl_kernel_arg_type_qualifier qualifiers = 0;
  cl_uint space = 0;
  cl_uint access = 0;

  plb_answer ("argument", name != NULL ? name : "");
  free (name);
  plb_answer_taking ("argument-type",
                     PLB_CL_TEXT (cl->GetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME));
  cl->GetKernelArgInfo (kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, NULL);
  plb_answer_number ("argument-qualifiers", (int64_t) qualifiers);
  cl->GetKernelArgInfo (kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
  if (space >= CL_KERNEL_ARG_ADDRESS_GLOBAL && space <= CL_KERNEL_ARG_ADDRESS_PRIVATE)
    plb_answer ("argument-space", spaces[space - CL_KERNEL_ARG_ADDRESS_GLOBAL]);
  cl->GetKernelArgInfo (kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL);
  if (access >= CL_KERNEL_ARG_ACCESS_READ_ONLY && access <= CL_KERNEL_ARG_ACCESS_NONE)
    plb_answer ("argument-access", accesses[access - CL_KERNEL_ARG_ACCESS_READ_ONLY]);
}

static void
describe_arguments (Job *job, cl_kernel kernel, const char *name)
{
  cl_uint count = 0;

  if (job->cl->GetKernelInfo (kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) != CL_SUCCESS)
    return;
  plb_answer_number ("arguments", count);
  kernel = count > 0 ? find_informant (job, kernel, name) : NULL;
  for (cl_uint i = 0; kernel != NULL && i < count; i++)
    describe_argument (job->cl, kernel, i);
}

static bool
get_figure (const Job *job, cl_kernel kernel, cl_kernel_work_group_info what, size_t size, void *out)
{
  return job->cl->GetKernelWorkGroupInfo (kernel, job->device, what, size, out, NULL) == CL_SUCCESS;
}

static void
describe_kernel (Job *job, cl_kernel kernel)
{
  char *name = PLB_CL_TEXT (job->cl->GetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  size_t sizes[3] = { 0 };
  cl_ulong bytes = 0;
  char text[72];

  plb_answer ("kernel", name != NULL ? name : "");
  if (get_figure (job, kernel, CL_KERNEL_WORK_GROUP_SIZE, sizeof *sizes, sizes))
    plb_answer_number ("work-group", (int64_t) *sizes);
  if (get_figure (job, kernel, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof *sizes, sizes))
    plb_answer_number ("multiple", (int64_t) *sizes);
  if (get_figure (job, kernel, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof sizes, sizes))
    {
      snprintf (text, sizeof text, "%zu %zu %zu", sizes[0], sizes[1], sizes[2]);
      plb_answer ("required", text);
    }
  if (get_figure (job, kernel, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes))
    plb_answer_number ("local", (int64_t) bytes);
  if (get_figure (job, kernel, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof bytes, &bytes))
    plb_answer_number ("private", (int64_t) bytes);
  describe_arguments (job, kernel, name != NULL ? name : "");
  free (name);
}

static void
describe_program (Job *job, cl_program program)
{
  cl_uint count = 0;
  cl_int code = job->cl->CreateKernelsInProgram (program, 0, NULL, &count);
  cl_kernel *kernels = code == CL_SUCCESS && count > 0 ? calloc (count, sizeof (cl_kernel)) : NULL;
  size_t binary_size = 0;

  if (code == CL_SUCCESS && count > 0)
    code = kernels != NULL ? job->cl->CreateKernelsInProgram (program, count, kernels, NULL)
                           : CL_OUT_OF_HOST_MEMORY;
  for (cl_uint i = 0; code == CL_SUCCESS && i < count; i++)
    describe_kernel (job, kernels[i]);
  free (kernels);

  if (code != CL_SUCCESS)
    refuse ("clCreateKernelsInProgram", code);
  else if (job->cl->GetProgramInfo (program, CL_PROGRAM_BINARY_SIZES, sizeof binary_size, &binary_size, NULL)
               == CL_SUCCESS
           && binary_size > 0)
    plb_answer_number ("binary", (int64_t) binary_size);
}

static void
compile (Job *job)
{
  const cl_context_properties properties[]
      = { CL_CONTEXT_PLATFORM, (cl_context_properties) job->platform, 0 };
  cl_int code = CL_SUCCESS;

  job->context = job->cl->CreateContext (properties, 1, &job->device, NULL, NULL, &code);

  cl_program program = job->context != NULL ? build (job, job->options, &code) : NULL;
  if (program == NULL)
    {
      refuse (job->context == NULL ? "clCreateContext" : "clCreateProgramWithSource", code);
      return;
    }
  plb_answer_number ("built", code);
  plb_answer_taking ("log",
                     PLB_CL_TEXT (job->cl->GetProgramBuildInfo, program, job->device, CL_PROGRAM_BUILD_LOG));
  if (code == CL_SUCCESS)
    describe_program (job, program);
}

bool
plb_serve_request (const PlbDriver *driver)
{
  Job job = { .cl = driver };
  bool is_whole = read_request (&job);

  if (is_whole)
    compile (&job);
  free (job.options);
  free (job.source);
  return is_whole;
}
