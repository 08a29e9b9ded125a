/*
 * What a flame graph carries for its script: every name, and the whole tree. With these a search
 * also counts the frames that are too narrow to draw.
 */
#ifndef PROF_REPORT_FLAME_DATA_H
#define PROF_REPORT_FLAME_DATA_H
#include "report/flame/layout.h"

/*
 * Write <metadata id="names"> with a line for each name, in the order of layout->names. Its fields
 * are the label, the label's last part, the name in the stream, and the whole name if that differs.
 * Then write <metadata id="origins"> with a line for each base name of a module or file.
 */
void flame_print_names(const struct flame_tree *tree, const struct flame_layout *layout,
		       struct output *out);

/*
 * Write <metadata id="tree">. A path is the line number of its name, then "@" and that of its
 * origin if its caller has another, then ":NEW" or ":NEW:OLD" if it has self time, then its
 * callees, and last ")". The times are multiples of the attributes data-new and data-old, which are
 * in the unit of data-unit.
 */
void flame_print_tree(const struct flame_tree *tree, const struct flame_layout *layout,
		      struct output *out);

/* What a frame has written on it, if there is room. */
struct flame_label {
	struct str text; /* of a function: only its scope and its own name */
	struct str own;	 /* the end of the text that is cut only when nothing else is left */
};

/* The label of the name numbered @id. It may be in @scratch. */
struct flame_label flame_label_of(const struct flame_tree *tree, uint32_t id,
				  struct output *scratch);

#endif
