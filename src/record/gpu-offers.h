/* What the catalogue adds to a device's offers. Lists are (element-type PlbCounterOffer). */
#pragma once

#include "device/queries.h"

/* Adds the metrics of the device's GPU and the portable ones, each as available as its inputs. */
void plb_offers_add_metrics (GPtrArray *offers);
/* Gives gpu.timeline the title and the place that it has on this GPU. */
void plb_offers_title_timeline (GPtrArray *offers);
/* Where the user's @definitions have a portable metric, withdraws its offer and chooses the others anew: a
 * clock that was declared in a file then serves gpu.usage. */
void plb_offers_build_on (GPtrArray *offers, const GPtrArray *definitions);
/* Returns: (transfer full): all that the catalogue has for @family, as if on a device */
GPtrArray *plb_offers_of_family (const PlbGpuFamily *family);

/* Returns: (nullable): the offer that names the device's GPU, and has its `family` if that is known */
const PlbCounterOffer *plb_offers_find_gpu (const GPtrArray *offers);
/* @offers: (nullable). Returns: (nullable): that family */
const PlbGpuFamily *plb_offers_get_family (const GPtrArray *offers);
/* Returns: (nullable): the first of the hardware counters whose ids begin as @id does, "mali." or "adreno."
 */
const PlbCounterOffer *plb_offers_find_kin (const GPtrArray *offers, const char *id);
/* Returns: (transfer full) (nullable): why a template for @family does not suit the device, if it does not.
 * @out_fix: (transfer full): set along with it */
char *plb_offers_explain_mismatch (const GPtrArray *offers, const PlbGpuFamily *family, char **out_fix);
