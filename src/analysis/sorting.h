/* Sorting that can be given up. */
#pragma once

#include "capture/capture.h"

/* g_array_sort_with_data(), which is stable. Once cancelled it soon returns, with @array in no order. */
void plb_array_sort (GArray *array, GCompareDataFunc compare, gpointer user_data, GCancellable *cancellable);
