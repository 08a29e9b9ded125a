#include "report/flame/align.h"

#include "name/namesakes.h"

struct aligner {
	struct flame_tree *tree;
	struct flame_path *old; /* the paths as they were read */
	size_t n;
	uint32_t *new_id; /* by old path; NO_ID until it has been moved */
	struct strings namesakes;
	bool folds, has_folded;
};

static void find_namesakes(struct aligner *aligner)
{
	const struct flame_tree *tree = aligner->tree;
	struct strings names[SIDES] = {};

	for (enum side side = OLD; side < SIDES; side++) {
		bool *has_path = mem_zero(aligner->n, sizeof(*has_path));

		for (size_t i = aligner->n; --i;) {
			const struct flame_path *path = &aligner->old[i];

			if (!has_path[i] && !path->cost[side].total)
				continue;
			has_path[path->parent] = true;
			strings_add(&names[side], tree->names.keys.v[path->name]);
		}
		free(has_path);
	}
	namesakes_find(names, &aligner->namesakes);
	strings_free(&names[OLD]);
	strings_free(&names[NEW]);
}

static uint32_t joined_name(const struct aligner *aligner, uint32_t name)
{
	const struct strings *names = &aligner->tree->names;

	return aligner->namesakes.keys.n ? strings_find(names, namesakes_join(&aligner->namesakes,
									      names->keys.v[name]))
					 : name;
}

/* Move the old path numbered @id, whose parent has been moved. */
static void move_path(struct aligner *aligner, size_t id)
{
	struct flame_tree *tree = aligner->tree;
	const struct flame_path *old = &aligner->old[id];
	bool is_inlined = old->kind == FLAME_INLINED;
	struct flame_path moved = { .parent = aligner->new_id[old->parent],
				    .name = joined_name(aligner, old->name),
				    .origin = old->origin,
				    .kind = is_inlined ? FLAME_CODE : old->kind };
	struct pair key = flame_path_key(&moved);
	/* Where the other build has a real call, the two match as they are. */
	bool folds = is_inlined && aligner->folds && moved.parent &&
		     pairs_find(&tree->path_index, key.a, key.b) == NO_ID;

	aligner->has_folded |= folds;
	aligner->new_id[id] = folds ? moved.parent : flame_path_add(tree, &moved);

	struct flame_path *path = &tree->paths.v[aligner->new_id[id]];

	path->samples += old->samples;
	for (enum side side = OLD; side < SIDES; side++) {
		path->cost[side].self += old->cost[side].self;
		path->cost[side].total += old->cost[side].total;
	}
}

/* If one build cannot show its inlined calls, the other's would look like changes, and are folded.
 */
void flame_align_builds(struct flame_tree *tree, const struct error *err)
{
	struct aligner aligner = {
		tree, tree->paths.v, tree->paths.n, mem_zero(tree->paths.n, sizeof(uint32_t)),
		.folds = tree->options.by == BY_FUNCTION &&
			 !(tree->shows_inlining[OLD] && tree->shows_inlining[NEW])
	};

	find_namesakes(&aligner);
	tree->paths = (typeof(tree->paths)){};
	pairs_free(&tree->path_index);
	flame_path_add(tree, aligner.old);
	/* First the paths that have only real calls, for the inlined ones to be matched with. */
	for (size_t id = 1; id < aligner.n; id++) {
		aligner.new_id[id] = NO_ID;
		if (aligner.old[id].kind != FLAME_INLINED &&
		    aligner.new_id[aligner.old[id].parent] != NO_ID)
			move_path(&aligner, id);
	}
	for (size_t id = 1; id < aligner.n; id++) {
		if (aligner.new_id[id] == NO_ID)
			move_path(&aligner, id);
	}
	if (aligner.has_folded)
		error_warn(
			err,
			"only one profile has inlined frames, so those that the other lacks count as the function that holds them");
	strings_free(&aligner.namesakes);
	free(aligner.new_id);
	free(aligner.old);
}
