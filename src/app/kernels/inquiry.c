#include "app/kernels/inquiry.h"

#include "kernels/analyzer.h"

static GPtrArray *
inquire (PlbDevice *device, const PlbKernelRequest *request, GCancellable *cancellable)
{
  GPtrArray *answer = g_ptr_array_new_with_free_func ((GDestroyNotify) plb_kernel_report_free);

  g_ptr_array_add (answer, plb_kernels_analyze (device, request, cancellable));
  return answer;
}

GPtrArray *
plb_inquire_cl_devices (PlbDevice *device, const char *const *unused, GCancellable *cancellable,
                        GError **error)
{
  return inquire (device, &(PlbKernelRequest){ 0 }, cancellable);
}

GPtrArray *
plb_inquire_build (PlbDevice *device, const char *const *words, GCancellable *cancellable, GError **error)
{
  return inquire (device,
                  &(PlbKernelRequest){ .source = words[0], .options = words[1], .cl_device = words[2] },
                  cancellable);
}
