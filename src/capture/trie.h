/* Paths of numbers that share their beginnings. Node 0 is the root, and a node comes after its parent. */
#pragma once

#include <glib.h>

typedef struct
{
  guint32 parent;
  guint32 label;
} PlbTrieNode;

typedef struct
{
  PlbTrieNode *nodes;
  guint n_nodes;
  /*< private >*/
  gsize n_allocated;
  guint32 *slots;
  gsize n_slots_used;
  guint n_bits;
} PlbTrie;

void plb_trie_init (PlbTrie *self);
void plb_trie_clear (PlbTrie *self);

/* Returns: @parent's child with @label, which is added if it is new */
guint32 plb_trie_step (PlbTrie *self, guint32 parent, guint32 label);

/* Ends the adding. @compare gets pointers to the numbers of two siblings.
 * Returns: (transfer full): every node's number, depth first */
guint32 *plb_trie_list (PlbTrie *self, GCompareDataFunc compare, gpointer user_data);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbTrie, plb_trie_clear)
