#include "render/palette.h"

static const PlbColor on_light[PLB_N_SERIES_COLORS]
    = { 0x0072b2, 0xd55e00, 0x009e73, 0xaa4499, 0xa67c00, 0x332288 };
static const PlbColor on_dark[PLB_N_SERIES_COLORS]
    = { 0x56b4e9, 0xf5924e, 0x3ccb9f, 0xe08fd0, 0xf0e442, 0xa9a0f5 };

static guint
channel (PlbColor color, int shift)
{
  return color >> shift & 0xff;
}

PlbColor
plb_color_mix (PlbColor under, PlbColor over, guint percent)
{
  PlbColor mixed = 0;

  for (int shift = 0; shift < 24; shift += 8)
    mixed |= (channel (under, shift) * (100 - percent) + channel (over, shift) * percent + 50) / 100 << shift;
  return mixed;
}

PlbColor
plb_color_heat (double fraction)
{
  static const PlbColor stops[]
      = { 0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725 };
  const guint last = G_N_ELEMENTS (stops) - 1;
  double position = (fraction > 0 ? MIN (fraction, 1) : 0) * last;
  guint stop = MIN ((guint) position, last - 1);

  return plb_color_mix (stops[stop], stops[stop + 1], (guint) ((position - stop) * 100));
}

void
plb_color_use (cairo_t *cr, PlbColor color, int percent)
{
  cairo_set_source_rgba (cr, channel (color, 16) / 255.0, channel (color, 8) / 255.0,
                         channel (color, 0) / 255.0, percent / 100.0);
}

PlbPalette
plb_palette_for (PlbColor ground, PlbColor text, PlbColor accent, gboolean high_contrast)
{
  gboolean dark = channel (ground, 8) < 0x80;

  return (PlbPalette){
    .ground = ground,
    .text = text,
    .secondary_text = plb_color_mix (ground, text, high_contrast ? 90 : 70),
    .grid = plb_color_mix (ground, text, high_contrast ? 30 : 8),
    .band = plb_color_mix (ground, text, high_contrast ? 10 : 4),
    .edge = plb_color_mix (ground, text, high_contrast ? 50 : 16),
    .accent = accent,
    .warning = dark ? 0xf8e45c : 0xb07c00,
    .error = dark ? 0xff7b63 : 0xc01c28,
    .series = dark ? on_dark : on_light,
    .line_width = high_contrast ? 2 : 1,
  };
}

PlbPalette
plb_palette_get_stock (gboolean dark)
{
  return dark ? plb_palette_for (0x1e1e1e, 0xffffff, 0x78aeed, FALSE)
              : plb_palette_for (0xffffff, 0x000000, 0x1c71d8, FALSE);
}

guint
plb_palette_index_for_counter (const char *counter)
{
  static const struct
  {
    const char *pattern;
    guint index;
  } subjects[] = {
    { "*npu.*", 2 },       { "gpu.*", 1 },     { "memory.*", 3 },  { "*rss*", 3 },     { "*faults*", 3 },
    { "*memory*", 3 },     { "*swap*", 3 },    { "thermal.*", 4 }, { "battery.*", 4 }, { "power.*", 4 },
    { "mali.nx_*", 2 },    { "mali.ne_*", 2 }, { "hexagon.*", 2 }, { "ivpu.*", 2 },    { "qprof.*", 2 },
    { "*npu_*", 2 },       { "mali.*", 1 },    { "adreno.*", 1 },  { "kgsl.*", 1 },    { "kbase.*", 1 },
    { "drm.*", 1 },        { "*gpu_*", 1 },    { "disk.*", 5 },    { "net*", 5 },      { "*read*bytes", 5 },
    { "*write*bytes", 5 }, { "*.io*", 5 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (subjects); i++)
    if (g_pattern_match_simple (subjects[i].pattern, counter))
      return subjects[i].index;
  return 0;
}
