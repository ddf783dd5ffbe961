#include "layers/opencl/driver.h"

#include "layers/opencl/commands.h"
#include "layers/opencl/lookup.h"

#define N_ENTRIES (sizeof (cl_icd_dispatch) / sizeof (void *))
#define FIRST_CALL "clGetPlatformIDs"

typedef union
{
  cl_icd_dispatch named;
  void *entries[N_ENTRIES];
} Table;

typedef struct
{
  const char *name;
  size_t index;
  void *hook;       /* NULL for one that the layer only calls */
  void *substitute; /* for a driver that lacks it */
} Function;

static cl_int
refuse (void)
{
  return CL_INVALID_OPERATION;
}

static cl_int
find_no_platform (cl_uint n_entries, cl_platform_id *platforms, cl_uint *out_count)
{
  if (out_count != NULL)
    *out_count = 0;
  return CL_PLATFORM_NOT_FOUND_KHR;
}

static void *
give_nothing (void)
{
  return NULL;
}

/* clang-format off */
#define ENTRY(name, hook, substitute) { #name, offsetof (cl_icd_dispatch, name) / sizeof (void *), hook, substitute }
/* clang-format on */
#define HOOK(name) ENTRY (name, name, refuse)
#define MAKER(name) ENTRY (name, name, give_nothing)
#define CALLED(name) ENTRY (name, NULL, refuse)

/* Loaders find a vendor's driver by clGetPlatformInfo and clGetExtensionFunctionAddress. With hooks for
 * those, a loader's own call could pass for the program's first. */
static const Function functions[] = {
  ENTRY (clGetPlatformIDs, clGetPlatformIDs, find_no_platform),
  HOOK (clBuildProgram),
  HOOK (clCompileProgram),
  HOOK (clEnqueueCopyBuffer),
  HOOK (clEnqueueCopyBufferRect),
  HOOK (clEnqueueCopyBufferToImage),
  HOOK (clEnqueueCopyImage),
  HOOK (clEnqueueCopyImageToBuffer),
  HOOK (clEnqueueFillBuffer),
  HOOK (clEnqueueFillImage),
  HOOK (clEnqueueMigrateMemObjects),
  HOOK (clEnqueueNDRangeKernel),
  HOOK (clEnqueueNativeKernel),
  HOOK (clEnqueueReadBuffer),
  HOOK (clEnqueueReadBufferRect),
  HOOK (clEnqueueReadImage),
  HOOK (clEnqueueSVMMap),
  HOOK (clEnqueueSVMMemFill),
  HOOK (clEnqueueSVMMemcpy),
  HOOK (clEnqueueSVMMigrateMem),
  HOOK (clEnqueueSVMUnmap),
  HOOK (clEnqueueTask),
  HOOK (clEnqueueUnmapMemObject),
  HOOK (clEnqueueWriteBuffer),
  HOOK (clEnqueueWriteBufferRect),
  HOOK (clEnqueueWriteImage),
  HOOK (clFinish),
  HOOK (clGetCommandQueueInfo),
  HOOK (clGetDeviceIDs),
  HOOK (clGetEventInfo),
  HOOK (clGetEventProfilingInfo),
  HOOK (clReleaseCommandQueue),
  HOOK (clReleaseContext),
  HOOK (clRetainCommandQueue),
  HOOK (clSetCommandQueueProperty),
  HOOK (clWaitForEvents),
  MAKER (clCreateCommandQueue),
  MAKER (clCreateCommandQueueWithProperties),
  MAKER (clCreateContextFromType),
  MAKER (clEnqueueMapBuffer),
  MAKER (clEnqueueMapImage),
  MAKER (clGetExtensionFunctionAddressForPlatform),
  MAKER (clLinkProgram),
  CALLED (clGetDeviceInfo),
  CALLED (clGetImageInfo),
  CALLED (clGetKernelInfo),
  CALLED (clGetMemObjectInfo),
  CALLED (clGetProgramBuildInfo),
  CALLED (clGetProgramInfo),
  CALLED (clReleaseEvent),
  CALLED (clRetainEvent),
};

#define FOR_EACH(item, array)                                                                                \
  for (const Function *item = array; item < array + sizeof array / sizeof *array; item++)

cl_icd_dispatch plb_cl_below;
atomic_bool plb_cl_has_entered;

/* It is never held across a call to the dynamic linker, which has a lock of its own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_driver;
static bool is_route_chosen;
static _Atomic (const void *) borrowed;

static void
complete (Table *table)
{
  FOR_EACH (function, functions)
    if (table->entries[function->index] == NULL)
      table->entries[function->index] = function->substitute;
}

static bool
has_opencl (void *library)
{
  void *found = plb_cl_dlsym (library, FIRST_CALL);

  return found != NULL && found != (void *) clGetPlatformIDs;
}

/* Android's dlopen sees only its caller's namespace, and an app's driver is in another. The function behind
 * it can be told who calls. */
static void *
open_loaded (const char *path, const void *inside)
{
  void *(*open_as) (const char *, int, const void *) = plb_cl_dlsym (RTLD_DEFAULT, "__loader_dlopen");

  return open_as != NULL ? open_as (path, RTLD_LAZY | RTLD_NOLOAD, inside)
                         : dlopen (path, RTLD_LAZY | RTLD_NOLOAD);
}

/* @inside is an address in the library.
 * Returns: (nullable): a handle that keeps it loaded, if it has OpenCL */
static void *
hold (const char *path, const void *inside)
{
  void *library = *path != '\0' ? open_loaded (path, inside) : NULL;

  if (library == NULL || has_opencl (library))
    return library;
  dlclose (library);
  return NULL;
}

static void *
hold_owner (const void *address)
{
  Dl_info info;

  return address != NULL && dladdr (address, &info) != 0 ? hold (info.dli_fname, address) : NULL;
}

typedef struct
{
  const char *part;
  size_t to_skip;
  char path[1024];
  const void *inside;
} Search;

static int
copy_path (struct dl_phdr_info *info, size_t size, void *data)
{
  Search *search = data;

  if (info->dlpi_name == NULL || strstr (info->dlpi_name, search->part) == NULL || search->to_skip-- > 0)
    return 0;
  snprintf (search->path, sizeof search->path, "%s", info->dlpi_name);
  search->inside = info->dlpi_phdr;
  return 1;
}

/* Libraries are listed in the order of loading, so a loader or a vendor's shim comes before what it loads. */
static void *
hold_first (const char *part_of_path)
{
  void *library = NULL;

  for (size_t i = 0; library == NULL; i++)
    {
      Search search = { .part = part_of_path, .to_skip = i };

      if (dl_iterate_phdr (copy_path, &search) == 0)
        break;
      library = hold (search.path, search.inside);
    }
  return library;
}

/* A plugin's calls come to a preloaded library, although its driver is out of RTLD_NEXT's reach. The usual
 * name goes first, since a graphics driver that was loaded earlier may have OpenCL too. */
static void *
hold_driver (void)
{
  void *library = hold_first ("libOpenCL");

  return library != NULL ? library : hold_first ("");
}

static void
adopt (void *library, bool is_borrowed)
{
  Table table = { 0 };

  FOR_EACH (function, functions)
    table.entries[function->index] = plb_cl_dlsym (library, function->name);
  complete (&table);

  pthread_mutex_lock (&lock);
  if (!has_driver)
    {
      plb_cl_below = table.named;
      borrowed = is_borrowed ? library : NULL;
      has_driver = true;
    }
  pthread_mutex_unlock (&lock);
}

/* @fallback serves for a driver in a namespace that cannot be searched. */
static bool
find_driver (void *fallback)
{
  void *next;
  void *library;

  if (has_driver)
    return true;

  next = plb_cl_dlsym (RTLD_NEXT, FIRST_CALL);
  library = next != NULL ? hold_owner (next) : hold_driver ();
  if (next != NULL || library != NULL)
    adopt (next != NULL ? RTLD_NEXT : library, false);
  else if (fallback != NULL && has_opencl (fallback))
    adopt (fallback, true);

  /* The program must not meet the errors of these searches. */
  dlerror ();
  return has_driver;
}

static Table absent;

static void
fill_absent (void)
{
  complete (&absent);
}

const cl_icd_dispatch *
plb_cl_enter (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  /* A program that refers to OpenCL weakly finds the hooks even with no driver. */
  if (!find_driver (NULL))
    {
      pthread_once (&once, fill_absent);
      return &absent.named;
    }

  pthread_mutex_lock (&lock);
  is_route_chosen = true;
  pthread_mutex_unlock (&lock);

  plb_report_set_flush (plb_cl_flush);
  plb_report_announce (PLB_REPORT_OPENCL);
  plb_cl_has_entered = true;
  return &plb_cl_below;
}

static const Function *
find_function (const char *name)
{
  FOR_EACH (function, functions)
    if (strcmp (function->name, name) == 0)
      return function;
  return NULL;
}

void *
plb_cl_find_hook (const char *name)
{
  const Function *function = find_function (name);

  return function != NULL ? function->hook : NULL;
}

void *
plb_cl_find_below (const char *name, void *library)
{
  const Function *function = find_function (name);
  void *below;

  if (!find_driver (library))
    return NULL;
  memcpy (&below, (char *) &plb_cl_below + function->index * sizeof below, sizeof below);
  return below != function->substitute ? below : NULL;
}

bool
plb_cl_has_borrowed (const void *library)
{
  return library != NULL && library == borrowed;
}

/* The loader's layer interface. Debian 12's headers lack the last two functions. */

cl_int clInitLayerWithProperties (cl_uint n_entries, const cl_icd_dispatch *target, cl_uint *out_n_entries,
                                  const cl_icd_dispatch **out_dispatch, const cl_properties *properties);
cl_int clDeinitLayer (void);

PLB_EXPORT cl_int
clGetLayerInfo (cl_layer_info what, size_t size, void *out, size_t *out_size)
{
  static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  static const char name[] = "Plumbline";

  if (what == CL_LAYER_API_VERSION)
    return plb_cl_answer (&version, sizeof version, size, out, out_size);
  if (what == CL_LAYER_NAME)
    return plb_cl_answer (name, sizeof name, size, out, out_size);
  return CL_INVALID_VALUE;
}

/* Returns: false if the program's calls already come by another route */
static bool
choose_loader (const cl_icd_dispatch *target, size_t n_entries)
{
  Table table = { 0 };
  bool is_first;

  memcpy (&table, target, (n_entries < N_ENTRIES ? n_entries : N_ENTRIES) * sizeof (void *));
  complete (&table);

  pthread_mutex_lock (&lock);
  is_first = !is_route_chosen;
  if (is_first)
    plb_cl_below = table.named;
  is_route_chosen = true;
  has_driver = true;
  pthread_mutex_unlock (&lock);
  return is_first;
}

static cl_int
join_loader (cl_uint n_entries, const cl_icd_dispatch *target, cl_uint *out_n_entries,
             const cl_icd_dispatch **out_dispatch, const void *loader)
{
  static const Table no_hooks;
  static Table hooks;

  if (target == NULL || out_n_entries == NULL || out_dispatch == NULL)
    return CL_INVALID_VALUE;

  *out_n_entries = N_ENTRIES;
  *out_dispatch = &no_hooks.named;
  if (!choose_loader (target, n_entries))
    return CL_SUCCESS;

  /* The program may close the loader while the layer still has events to release through it. */
  hold_owner (loader);
  dlerror ();
  FOR_EACH (function, functions)
    hooks.entries[function->index] = function->hook;
  *out_dispatch = &hooks.named;
  return CL_SUCCESS;
}

PLB_EXPORT cl_int
clInitLayer (cl_uint n_entries, const cl_icd_dispatch *target, cl_uint *out_n_entries,
             const cl_icd_dispatch **out_dispatch)
{
  return join_loader (n_entries, target, out_n_entries, out_dispatch, __builtin_return_address (0));
}

PLB_EXPORT cl_int
clInitLayerWithProperties (cl_uint n_entries, const cl_icd_dispatch *target, cl_uint *out_n_entries,
                           const cl_icd_dispatch **out_dispatch, const cl_properties *properties)
{
  return join_loader (n_entries, target, out_n_entries, out_dispatch, __builtin_return_address (0));
}

PLB_EXPORT cl_int
clDeinitLayer (void)
{
  plb_cl_close ();
  return CL_SUCCESS;
}

cl_int
plb_cl_answer (const void *value, size_t value_size, size_t size, void *out, size_t *out_size)
{
  if (out != NULL && size < value_size)
    return CL_INVALID_VALUE;
  if (out != NULL)
    memcpy (out, value, value_size);
  if (out_size != NULL)
    *out_size = value_size;
  return CL_SUCCESS;
}
