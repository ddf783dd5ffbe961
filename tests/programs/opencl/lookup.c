/* A program that is not linked with OpenCL.
 *
 *   cl-lookup probe                 prints what dlsym finds with no driver loaded
 *   cl-lookup plugin FILE SCENE     runs cl-work as a plugin
 *   cl-lookup open|apart LIBRARY    does five fills through dlsym; "apart" is in a namespace of its own
 *   cl-lookup load DRIVER LAYER     does them as the newer loaders would, and unloads the layer
 */

#include "setup.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#define CL(name) ((__typeof__ (&name)) dlsym (library, #name))

extern cl_int weak_call (cl_uint, cl_platform_id *, cl_uint *) __asm__("clGetPlatformIDs")
    __attribute__ ((weak));

static int
probe (void)
{
  void *found = dlsym (RTLD_DEFAULT, "clGetPlatformIDs");
  cl_uint count = 0;

  printf ("OpenCL %d, error %d\n", found != NULL, dlerror () != NULL);
  found = dlsym (RTLD_DEFAULT, "close");
  printf ("close %d, error %d\n", found != NULL, dlerror () != NULL);
  /* Only if the search starts from this program does it find the dlclose that this program calls. */
  printf ("next %d\n", dlsym (RTLD_NEXT, "dlclose") == dlsym (RTLD_DEFAULT, "dlclose"));
  if (weak_call != NULL)
    weak_call (0, NULL, &count);
  printf ("platforms %u, loaded %d\n", count, dlopen ("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD) != NULL);
  return 0;
}

static int
fill (void *library)
{
  cl_platform_id first;
  cl_device_id chosen;
  cl_context own;
  cl_command_queue queue;
  cl_mem buffer;

  if (library == NULL || CL (clGetPlatformIDs) (1, &first, NULL) != CL_SUCCESS
      || CL (clGetDeviceIDs) (first, CL_DEVICE_TYPE_ALL, 1, &chosen, NULL) != CL_SUCCESS)
    return 1;
  printf ("SVM %d, vendor's own %d\n", CL (clEnqueueSVMMap) != NULL,
          dlsym (library, "clImportMemoryARM") != NULL);

  own = CL (clCreateContext) (NULL, 1, &chosen, NULL, NULL, NULL);
  queue = CL (clCreateCommandQueue) (own, chosen, 0, NULL);
  buffer = CL (clCreateBuffer) (own, 0, 64, NULL, NULL);
  for (size_t i = 0; i < 5; i++)
    CL (clEnqueueFillBuffer) (queue, buffer, "", 1, 0, 64, 0, NULL, NULL);
  CL (clFinish) (queue);

  /* This one never runs, so the layer still has its event when the driver is closed. */
  CL (clEnqueueFillBuffer)
  (queue, buffer, "", 1, 0, 64, 1, (cl_event[]){ CL (clCreateUserEvent) (own, NULL) }, NULL);
  return dlclose (library);
}

static int
act_as_loader (void *library, void *layer)
{
  cl_int (*start) (cl_uint, const cl_icd_dispatch *, cl_uint *, const cl_icd_dispatch **, const void *)
      = dlsym (layer, "clInitLayerWithProperties");
  const cl_icd_dispatch *driver;
  const cl_icd_dispatch *hooks;
  cl_platform_id first;
  cl_device_id chosen;
  cl_uint count;

  CL (clGetPlatformIDs) (1, &first, NULL);
  driver = *(const cl_icd_dispatch **) first;
  if (start (sizeof *driver / sizeof (void *), driver, &count, &hooks, NULL) != CL_SUCCESS
      || hooks->clGetDeviceIDs (first, CL_DEVICE_TYPE_ALL, 1, &chosen, NULL) != CL_SUCCESS)
    return 1;

  cl_context own = driver->clCreateContext (NULL, 1, &chosen, NULL, NULL, NULL);
  cl_command_queue queue = hooks->clCreateCommandQueue (own, chosen, 0, NULL);
  cl_mem buffer = driver->clCreateBuffer (own, 0, 64, NULL, NULL);
  cl_event gate = driver->clCreateUserEvent (own, NULL);

  for (size_t i = 0; i < 5; i++)
    hooks->clEnqueueFillBuffer (queue, buffer, "", 1, 0, 64, 1, &gate, NULL);
  driver->clSetUserEventStatus (gate, CL_COMPLETE);
  driver->clFinish (queue);
  _exit (((cl_int (*) (void)) dlsym (layer, "clDeinitLayer")) ());
}

int
main (int argc, char **argv)
{
  if (argc == 4 && strcmp (argv[1], "plugin") == 0)
    return ((int (*) (int, char **)) dlsym (dlopen (argv[2], RTLD_LAZY), "main")) (2, argv + 2);
  if (argc == 3 && strcmp (argv[1], "open") == 0)
    return fill (dlopen (argv[2], RTLD_NOW));
  if (argc == 3 && strcmp (argv[1], "apart") == 0)
    return fill (dlmopen (LM_ID_NEWLM, argv[2], RTLD_NOW));
  if (argc == 4 && strcmp (argv[1], "load") == 0)
    return act_as_loader (dlopen (argv[2], RTLD_NOW), dlopen (argv[3], RTLD_NOW));
  return probe ();
}
