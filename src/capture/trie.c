#include "capture/trie.h"

#define FIRST_BITS 8

/* The table is at most half full. */
static gsize
get_capacity (const PlbTrie *self)
{
  return (gsize) 1 << (self->n_bits - 1);
}

static guint32 *
find_slot (const PlbTrie *self, PlbTrieNode wanted)
{
  gsize mask = ((gsize) 1 << self->n_bits) - 1;
  gsize at = ((guint64) wanted.parent << 32 | wanted.label) * 0x9e3779b97f4a7c15u >> (64 - self->n_bits);

  for (;; at = (at + 1) & mask)
    {
      guint32 node = self->slots[at];

      if (node == 0 || (self->nodes[node].parent == wanted.parent && self->nodes[node].label == wanted.label))
        return &self->slots[at];
    }
}

/* Most nodes of a large trie are only children, made right after their parent. They need no slot. */
static gboolean
follows_parent (const PlbTrie *self, guint32 node)
{
  return self->nodes[node].parent == node - 1;
}

static void
resize (PlbTrie *self, guint n_bits)
{
  g_free (self->slots);
  self->n_bits = n_bits;
  self->slots = g_new0 (guint32, (gsize) 1 << n_bits);
  for (guint32 node = 1; node < self->n_nodes; node++)
    if (!follows_parent (self, node))
      *find_slot (self, self->nodes[node]) = node;
}

void
plb_trie_init (PlbTrie *self)
{
  *self = (PlbTrie){ g_new0 (PlbTrieNode, 1), 1, .n_allocated = 1 };
  resize (self, FIRST_BITS);
}

void
plb_trie_clear (PlbTrie *self)
{
  g_clear_pointer (&self->nodes, g_free);
  g_clear_pointer (&self->slots, g_free);
}

guint32
plb_trie_step (PlbTrie *self, guint32 parent, guint32 label)
{
  PlbTrieNode wanted = { parent, label };
  guint32 node = self->n_nodes;

  if (parent + 1 < node)
    {
      if (self->nodes[parent + 1].parent == parent && self->nodes[parent + 1].label == label)
        return parent + 1;

      guint32 *slot = find_slot (self, wanted);
      if (*slot != 0)
        return *slot;
      *slot = node;
      self->n_slots_used++;
    }

  if (node == self->n_allocated)
    self->nodes = g_renew (PlbTrieNode, self->nodes, self->n_allocated *= 2);
  self->nodes[self->n_nodes++] = wanted;
  if (self->n_slots_used >= get_capacity (self))
    resize (self, self->n_bits + 1);
  return node;
}

guint32 *
plb_trie_list (PlbTrie *self, GCompareDataFunc compare, gpointer user_data)
{
  guint n_nodes = self->n_nodes;

  g_clear_pointer (&self->slots, g_free);

  /* A node's children lie from its start to the next node's. */
  g_autofree guint32 *starts = g_new0 (guint32, (gsize) n_nodes + 1);
  g_autofree guint32 *children = g_new (guint32, n_nodes);
  for (guint32 node = 1; node < n_nodes; node++)
    starts[self->nodes[node].parent]++;
  for (guint32 node = 1; node <= n_nodes; node++)
    starts[node] += starts[node - 1];
  for (guint32 node = n_nodes - 1; node > 0; node--)
    children[--starts[self->nodes[node].parent]] = node;

  /* The list grows from the front, while the nodes that wait their turn are stacked at its back. */
  guint32 *list = g_new0 (guint32, n_nodes);
  for (guint n_listed = 0, top = n_nodes - 1; n_listed < n_nodes; n_listed++)
    {
      guint32 node = list[top++];
      guint count = starts[node + 1] - starts[node];

      list[n_listed] = node;
      if (count > 1)
        g_qsort_with_data (children + starts[node], (int) count, sizeof *children, compare, user_data);
      while (count-- > 0)
        list[--top] = children[starts[node] + count];
    }
  return list;
}
