/* The flame graph's boxes, zoom, cursor, search and pictures. */
#include <math.h>

#include "analysis/tree-walk.h"
#include "render/flame-draw.h"
#include "render/picture.h"
#include "unit/analysis/stacks.h"

#define LINES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define SPLIT LINES ("main;work;sixty 60", "main;work;thirty 30", "main;idle;ten 5", "main 5")
#define WIDTH 1000
#define BOX(flame, index) (&g_array_index ((flame)->boxes, PlbFlameBox, index))

static void
load (PlbFlame *flame, const char *const *lines, const char *text)
{
  g_autoptr (PlbProfile) profile = stacks_profile (lines);
  g_autoptr (PlbCallTree) tree = plb_call_tree_new (profile, NULL);
  g_autoptr (PlbTreeSearch) search = plb_tree_search_new (tree, text, NULL);

  plb_flame_set_search (flame, search);
}

static PlbFlame *
make (const char *const *lines, const char *text)
{
  PlbFlame *flame = plb_flame_new ();

  plb_flame_set_width (flame, WIDTH);
  load (flame, lines, text);
  return flame;
}

static const char *
name_of (const PlbFlame *flame, guint node)
{
  return node != 0 ? plb_call_tree_get_function (flame->tree, node)->name : "all";
}

/* Rows are joined by "|". */
static void
assert_boxes (const PlbFlame *flame, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 1; i < flame->boxes->len; i++)
    {
      const PlbFlameBox *box = BOX (flame, i);

      g_string_append_printf (text, "%s%s %d-%d",
                              i == 1                   ? ""
                              : box->row > box[-1].row ? "|"
                                                       : " ",
                              box->is_rest ? "rest" : name_of (flame, box->node), box->left, box->right);
    }
  g_assert_cmpstr (text->str, ==, expected);
}

static const PlbFlameBox *
hit (const PlbFlame *flame, int x, int row)
{
  return plb_flame_hit (flame, x, (row + 0.5) * flame->row_height);
}

static void
test_widths_are_shares (void)
{
  g_autoptr (PlbFlame) flame = make (SPLIT, "");
  g_autofree char *tooltip = plb_flame_describe_box (flame, hit (flame, 999, 1));

  assert_boxes (flame, "main 0-1000|work 0-900 idle 900-950|sixty 0-600 thirty 600-900 ten 900-950");
  g_assert_cmpint (flame->n_rows, ==, 4);
  g_assert_cmpstr (name_of (flame, hit (flame, 600, 3)->node), ==, "thirty");
  g_assert_null (hit (flame, 950, 2));
  g_assert_null (plb_flame_hit (flame, 5, -1));
  g_assert_cmpstr (tooltip, ==, "main\nIn app\nTotal: 100 %, 100 samples\nSelf: 5.00 %, 5 samples");
}

static void
test_zoom_keeps_to_its_call_path (void)
{
  g_autoptr (PlbFlame) flame = make (SPLIT, "");

  plb_flame_set_cursor (flame, hit (flame, 700, 3)->node);
  plb_flame_zoom_to (flame, flame->cursor);
  assert_boxes (flame, "main 0-1000|work 0-1000|thirty 0-1000");

  load (flame, LINES ("main;idle 9", "main;work;thirty;new 2", "main;work;thirty 2"), "");
  assert_boxes (flame, "main 0-1000|work 0-1000|thirty 0-1000|new 0-500");
  g_assert_cmpstr (name_of (flame, flame->cursor), ==, "thirty");

  load (flame, LINES ("main;idle 9", "main;work;sixty 2"), "");
  assert_boxes (flame, "main 0-1000|work 0-1000|sixty 0-1000");
  g_assert_cmpstr (name_of (flame, flame->cursor), ==, "work");
}

static void
test_wheel_zooms_at_the_pointer (void)
{
  g_autoptr (PlbFlame) flame = make (SPLIT, "");

  plb_flame_zoom (flame, 2, 600);
  assert_boxes (flame, "main 0-1000|work 0-1000|sixty 0-600 thirty 600-1000");
  plb_flame_pan (flame, 1e9);
  assert_boxes (flame, "main 0-1000|work 0-800 idle 800-900|sixty 0-200 thirty 200-800 ten 800-900");
  plb_flame_zoom (flame, 1e30, 0);
  g_assert_cmpfloat_with_epsilon (flame->span, 0.01, 1e-9);
  plb_flame_zoom (flame, 1e-30, 0);
  g_assert_true (flame->from == 0 && flame->span == 1);
}

static void
test_keys_reach_every_call (void)
{
  g_autoptr (PlbFlame) flame = make (LINES ("main;a;x 900", "main;b;y 99", "main;tiny 1"), "");
  g_autoptr (GString) visited = g_string_new (NULL);

  for (const char *key = "UDDDDRRLURRRL"; *key != '\0'; key++)
    {
      gboolean moved = plb_flame_step (flame, (PlbFlameStep) strcspn ("UDLR", (char[]){ *key, '\0' }));

      g_string_append_printf (visited, "%s ", moved ? name_of (flame, flame->cursor) : "-");
      g_assert_nonnull (plb_flame_find_box (flame, flame->cursor));
    }
  g_assert_cmpstr (visited->str, ==, "- main a x - y - x a b tiny - b ");
}

static void
test_narrow_calls_gather_and_show_their_matches (void)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
  PlbPalette palette = plb_palette_get_stock (FALSE);

  g_ptr_array_add (lines, g_strdup ("main;big 600"));
  for (int i = 0; i < 400; i++)
    g_ptr_array_add (lines, g_strdup_printf ("main;f%d;%s 1", i, i % 4 == 0 ? "Lock;lock" : "other"));
  g_ptr_array_add (lines, NULL);

  g_autoptr (PlbFlame) flame = make ((const char *const *) lines->pdata, " LOCK ");
  g_autofree char *found = plb_tree_search_describe (flame->search);
  PlbFlameBox rest = *hit (flame, 700, 2);

  assert_boxes (flame, "main 0-1000|big 0-600 rest 600-1000");
  g_assert_cmpuint (rest.cost.samples, ==, 400);
  g_assert_cmpint (plb_flame_get_look (flame, &rest, &palette).lit_width, ==, 100);
  g_assert_cmpstr (found, ==, "10.0 % in 100 call paths");

  plb_flame_zoom_to_box (flame, &rest);
  g_assert_false (hit (flame, 0, 2)->is_rest);
  g_assert_cmpuint (hit (flame, 0, 2)->node, ==, rest.node);
}

static GStrv
make_random_lines (GRand *random)
{
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();

  for (int i = 0; i < 300; i++)
    {
      g_autoptr (GString) line = g_string_new ("main");

      for (int depth = g_rand_int_range (random, 0, 7); depth > 0; depth--)
        g_string_append_printf (line, ";f%d", g_rand_int_range (random, 0, 4));
      g_string_append_printf (line, " %d", g_rand_int_range (random, 1, 5));
      g_strv_builder_add (lines, line->str);
    }
  return g_strv_builder_end (lines);
}

static void
test_boxes_nest_at_any_zoom (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_auto (GStrv) lines = make_random_lines (random);
  g_autoptr (PlbFlame) flame = make ((const char *const *) lines, "f3");
  guint64 n_matched = 0;

  for (GStrv line = lines; *line != NULL; line++)
    n_matched += strstr (*line, "f3") != NULL ? g_ascii_strtoull (strchr (*line, ' '), NULL, 10) : 0;
  g_assert_cmpuint (plb_tree_search_get_cost (flame->search).samples, ==, n_matched);

  for (int round = 0; round < 40; round++)
    {
      plb_flame_set_width (flame, g_rand_int_range (random, 20, 400));
      plb_flame_zoom (flame, g_rand_double_range (random, 0.2, 2.5),
                      g_rand_int_range (random, 0, flame->width));
      for (guint i = 1; i < flame->boxes->len; i++)
        {
          const PlbFlameBox *box = BOX (flame, i);
          const PlbFlameBox *parent
              = plb_flame_find_box (flame, plb_call_tree_get (flame->tree, box->node).parent);
          double pixels
              = (double) box->cost.weight / (double) BOX (flame, 0)->cost.weight / flame->span * flame->width;

          g_assert_true (parent->row + 1 == box->row && parent->left <= box->left
                         && box->right <= parent->right);
          g_assert_true (box->left < box->right && (box[-1].row < box->row || box[-1].right <= box->left));
          if (box->left > 0 && box->right < flame->width)
            g_assert_cmpfloat (fabs (box->right - box->left - pixels), <=, 1);
        }
    }
}

static double
get_luminance (PlbColor color)
{
  const double parts[] = { 0.0722, 0.7152, 0.2126 };
  double sum = 0;

  for (int i = 0; i < 3; i++)
    sum += parts[i] * pow (((color >> 8 * i & 0xff) / 255.0 + 0.055) / 1.055, 2.4);
  return sum + 0.05;
}

static void
test_colours_are_stable_and_readable (void)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);

  for (int i = 0; i < 200; i++)
    g_ptr_array_add (lines, g_strdup_printf ("f%d 1", i));
  g_ptr_array_add (lines, NULL);

  g_autoptr (PlbFlame) many = make ((const char *const *) lines->pdata, "");
  g_autoptr (PlbFlame) lit = make (LINES ("f1;other 1"), "f1");
  g_autoptr (PlbFlame) alone = make (LINES ("main;f7 1"), "");

  for (int dark = 0; dark < 2; dark++)
    {
      PlbPalette palette = plb_palette_get_stock (dark);
      g_autoptr (GHashTable) fills = g_hash_table_new (NULL, NULL);

      for (guint i = 0; i < many->boxes->len + lit->boxes->len; i++)
        {
          PlbFlame *flame = i < many->boxes->len ? many : lit;
          const PlbFlameBox *box = BOX (flame, i % many->boxes->len);
          PlbFlameLook look = plb_flame_get_look (flame, box, &palette);
          double contrast = get_luminance (look.fill) / get_luminance (look.text);

          g_assert_cmpfloat (MAX (contrast, 1 / contrast), >=, 4.5);
          g_hash_table_add (fills, GUINT_TO_POINTER (look.fill));
          if (g_str_equal (name_of (flame, box->node), "f7"))
            g_assert_cmphex (look.fill, ==, plb_flame_get_look (alone, BOX (alone, 2), &palette).fill);
        }
      g_assert_cmpuint (g_hash_table_size (fills), >, 12);
    }
}

static void
test_names_stay_text_in_svg (void)
{
  g_autoptr (PlbFlame) flame = make (LINES ("</text><script>&\"\001 1"), "<");
  g_autoptr (GBytes) bytes
      = plb_picture_render_flame (flame, "a&b", &(PlbPictureOptions){ PLB_PICTURE_SVG }, NULL);
  g_autofree char *svg = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

  g_assert_nonnull (strstr (svg, ">&lt;/text&gt;&lt;script&gt;&amp;&quot;\uFFFD</text>"));
  g_assert_nonnull (strstr (svg, ">a&amp;b · 1 sample · “&lt;”: 100 % in 1 call path</text>"));
  g_assert_null (strstr (svg, "<script"));
}

static void
test_place_outlasts_the_tree (void)
{
  g_autoptr (PlbFlame) flame = make (SPLIT, "");
  PlbCallTree *watched = flame->tree;

  plb_flame_zoom_to (flame, 2);
  plb_flame_set_cursor (flame, 4);
  g_object_add_weak_pointer (G_OBJECT (watched), (gpointer *) &watched);
  plb_flame_release (flame);
  plb_flame_release (flame);
  g_assert_null (watched);
  load (flame, LINES ("main;idle 6", "main;work;thirty 3", "main;work;sixty 1"), "");
  g_assert_cmpstr (name_of (flame, flame->cursor), ==, "thirty");
  g_assert_cmpfloat_with_epsilon (flame->span, 0.4, 1e-9);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/flame/widths-are-shares", test_widths_are_shares);
  g_test_add_func ("/flame/zoom-keeps-to-its-call-path", test_zoom_keeps_to_its_call_path);
  g_test_add_func ("/flame/wheel-zooms-at-the-pointer", test_wheel_zooms_at_the_pointer);
  g_test_add_func ("/flame/keys-reach-every-call", test_keys_reach_every_call);
  g_test_add_func ("/flame/narrow-calls-gather-and-show-their-matches",
                   test_narrow_calls_gather_and_show_their_matches);
  g_test_add_func ("/flame/boxes-nest-at-any-zoom", test_boxes_nest_at_any_zoom);
  g_test_add_func ("/flame/colours-are-stable-and-readable", test_colours_are_stable_and_readable);
  g_test_add_func ("/flame/names-stay-text-in-svg", test_names_stay_text_in_svg);
  g_test_add_func ("/flame/place-outlasts-the-tree", test_place_outlasts_the_tree);
  return g_test_run ();
}
