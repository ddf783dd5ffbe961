/* The payload of PLB_CHUNK_COUNTERS: a series of points for each track. */
#pragma once

#include "format/chunk.h"

typedef enum
{
  PLB_POINT_INT,
  PLB_POINT_DOUBLE,
  /* No value. A gauge is unknown from this time to its next point. An accumulating counter is unknown from
   * its previous point to this time, so every such track begins with a gap point. */
  PLB_POINT_GAP,
} PlbPointType;

typedef struct
{
  int64_t time_ns;
  PlbPointType type;
  union
  {
    int64_t integer;
    double real;
  };
} PlbPoint;

/* The points that one track has gathered for the next chunk. Set `track` in a zeroed struct to begin.
 * Times must rise, and a track's points are all integers or all doubles, gaps aside. */
typedef struct
{
  uint32_t track;
  /*< private >*/
  uint32_t count;
  uint32_t last_gap;
  bool is_double;
  bool has_previous;
  int64_t previous_ns;
  int64_t first_ns;
  int64_t last_ns;
  int64_t last_step_ns;
  int64_t last_value;
  PlbBuffer times;
  PlbBuffer gaps;
  PlbBuffer values;
} PlbSeries;

void plb_series_add_int (PlbSeries *self, int64_t time_ns, int64_t value);
void plb_series_add_double (PlbSeries *self, int64_t time_ns, double value);
void plb_series_add_gap (PlbSeries *self, int64_t time_ns);
void plb_series_clear (PlbSeries *self);

/* Appends to @out a payload with the points of all @series, and empties them. Neighbours polled at the same
 * instants share one time column. Returns: the extent, whose count leaves gap points out */
PlbExtent plb_counters_encode (PlbBuffer *out, PlbSeries *const *series, size_t n_series);

typedef struct
{
  uint32_t track;
  /* The time of the track's point before these. It bounds the first count, and reveals a lost chunk. */
  bool has_previous;
  int64_t previous_ns;
  const PlbPoint *points; /* valid during the call */
  size_t n_points;
} PlbSeriesView;

typedef void (*PlbSeriesFunc) (const PlbSeriesView *series, void *user_data);

/* Returns: false if the payload is malformed; the series before the fault have been delivered */
bool plb_counters_decode (const uint8_t *data, size_t size, PlbSeriesFunc func, void *user_data);
/* The same for the first series of one track; those before it are skipped unread. */
bool plb_counters_decode_track (const uint8_t *data, size_t size, uint32_t track, PlbSeriesFunc func,
                                void *user_data);
