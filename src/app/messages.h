/* Ways to tell or ask the user something. All text is plain, never markup. */
#pragma once

#include <adwaita.h>

/* Returns: (transfer floating): a label that starts at the left and wraps; @css_class may be NULL */
GtkWidget *plb_paragraph_new (const char *text, const char *css_class);

/* Returns: (transfer none): a question over @widget's window, not yet shown. Its responses are "accept", and
 * "cancel", which is the default and what Escape gives. */
AdwMessageDialog *plb_question_new (GtkWidget *widget, const char *heading, const char *body,
                                    const char *cancel_label, const char *accept_label,
                                    AdwResponseAppearance appearance);

/* Returns: (transfer full): a capture file's name for people, without folder or suffix */
char *plb_file_dup_title (GFile *file);
