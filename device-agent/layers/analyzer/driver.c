#include "layers/analyzer/driver.h"

#include "layers/analyzer/answer.h"
#include "layers/libc/libc.h"

#define MAX_PLATFORMS 16
/* A loader's word for "no driver is registered". */
#define PLATFORM_NOT_FOUND (-1001)

#ifdef __LP64__
#define LIB "lib64"
#else
#define LIB "lib"
#endif

/* Loaders come first, since they offer every driver. */
static const char *const usual_libraries[] = {
#ifdef __ANDROID__
  "libOpenCL.so",
  "/vendor/" LIB "/libOpenCL.so",
  "/system/vendor/" LIB "/libOpenCL.so",
  "/system/" LIB "/libOpenCL.so",
  "libOpenCL-pixel.so",
  "/vendor/" LIB "/libOpenCL-pixel.so",
  "/vendor/" LIB "/egl/libGLES_mali.so",
  "/system/vendor/" LIB "/egl/libGLES_mali.so",
  "/system/" LIB "/egl/libGLES_mali.so",
  "/vendor/" LIB "/libPVROCL.so",
#else
  "libOpenCL.so.1", "libOpenCL.so", "libMaliOpenCL.so.1", "libmali.so.1",
  "libmali.so",     "libMali.so",   "libPVROCL.so.1",     "libPVROCL.so",
#endif
};

typedef void *(*LookUp) (const char *name);

/* A Pixel's wrapper exports two functions, through which the rest are had. Returns: (nullable) */
static LookUp
enable_wrapper (void *library)
{
  void (*enable) (void) = (void (*) (void)) dlsym (library, "enableOpenCL");

  if (enable == NULL)
    return NULL;
  enable ();
  return (LookUp) dlsym (library, "loadOpenCLPointer");
}

static bool
bind_calls (PlbDriver *self, void *library, const char *path)
{
  LookUp look_up = enable_wrapper (library);
  const char *missing = NULL;
  char complaint[512];

#define BIND(name) (self->name = look_up != NULL ? look_up ("cl" #name) : dlsym (library, "cl" #name))
#define REQUIRE(name) missing = BIND (name) == NULL && missing == NULL ? "cl" #name : missing;
  PLB_CL_CALLS (REQUIRE)
  BIND (GetKernelArgInfo);
  if (missing == NULL)
    return true;
  snprintf (complaint, sizeof complaint, "%s: no symbol %s", path, missing);
  plb_answer ("unusable", complaint);
  return false;
}

/* dlopen() tells only in words whether it is @path that it misses, or something that @path needs. */
static bool
is_absent (const char *path, const char *complaint)
{
  char words[512];

#ifdef __ANDROID__
  snprintf (words, sizeof words, "library \"%s\" not found", path);
#else
  snprintf (words, sizeof words, "%s: cannot open shared object file: No such file", path);
#endif
  return strstr (complaint, words) != NULL;
}

static void
describe_device (const PlbDriver *self, cl_platform_id platform, cl_device_id device)
{
  char *name = PLB_CL_TEXT (self->GetDeviceInfo, device, CL_DEVICE_NAME);
  cl_device_type type = 0;
  cl_bool has_compiler = CL_TRUE;

  plb_answer ("device", name != NULL ? name : "");
  free (name);
  self->GetDeviceInfo (device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  plb_answer ("type", type & CL_DEVICE_TYPE_GPU           ? "gpu"
                      : type & CL_DEVICE_TYPE_CPU         ? "cpu"
                      : type & CL_DEVICE_TYPE_ACCELERATOR ? "accelerator"
                                                          : "other");
  plb_answer_taking ("platform", PLB_CL_TEXT (self->GetPlatformInfo, platform, CL_PLATFORM_NAME));
  plb_answer_taking ("version", PLB_CL_TEXT (self->GetDeviceInfo, device, CL_DEVICE_VERSION));
  plb_answer_taking ("driver-version", PLB_CL_TEXT (self->GetDeviceInfo, device, CL_DRIVER_VERSION));
  self->GetDeviceInfo (device, CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler, &has_compiler, NULL);
  plb_answer_number ("compiler", has_compiler != CL_FALSE);
}

static cl_int
add_devices (PlbDriver *self, cl_platform_id platform)
{
  cl_uint room = PLB_MAX_CL_DEVICES - self->n_devices;
  cl_uint count = 0;
  cl_int code
      = self->GetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, room, self->devices + self->n_devices, &count);

  for (cl_uint i = 0; code == CL_SUCCESS && i < count && i < room; i++)
    {
      describe_device (self, platform, self->devices[self->n_devices]);
      self->platforms[self->n_devices++] = platform;
    }
  return code;
}

static bool
list_devices (PlbDriver *self)
{
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  cl_int code = self->GetPlatformIDs (MAX_PLATFORMS, platforms, &count);

  if (code == PLATFORM_NOT_FOUND || (code == CL_SUCCESS && count == 0))
    {
      plb_answer ("no-platform", "");
      return false;
    }
  count = code == CL_SUCCESS ? count : 0;
  for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
    code = add_devices (self, platforms[i]);
  if (self->n_devices == 0)
    plb_answer_number ("no-device", code != CL_SUCCESS ? code : CL_DEVICE_NOT_FOUND);
  return self->n_devices > 0;
}

/* No library is closed again: few drivers survive that. */
static bool
try_library (PlbDriver *self, const char *path)
{
  plb_answer ("loading", path);

  void *library = dlopen (path, RTLD_NOW | RTLD_LOCAL);
  if (library != NULL)
    return bind_calls (self, library, path) && list_devices (self);

  const char *complaint = dlerror ();
  if (complaint != NULL && !is_absent (path, complaint))
    plb_answer ("unusable", complaint);
  return false;
}

bool
plb_driver_find (PlbDriver *self, const char *path)
{
  if (path != NULL)
    return try_library (self, path);
  for (size_t i = 0; i < sizeof usual_libraries / sizeof usual_libraries[0]; i++)
    if (try_library (self, usual_libraries[i]))
      return true;
  return false;
}
