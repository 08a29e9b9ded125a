#include "analysis/node_patterns.h"

static bool name_matches_node(struct profile *profile, struct patterns *patterns,
			      const struct node *node)
{
	bool by_function = profile->options.by == BY_FUNCTION;
	struct str function = by_function ? node->name : node_function(profile, node);
	struct pattern_target target = { .function =
						 whole_names_find(&profile->whole_names, function),
					 .module = node_module(profile, node),
					 .file = node_file(profile, node) };
	bool by_row = !by_function && patterns_match_row(patterns, node->name);

	return patterns_match(patterns, &target) || by_row;
}

bool *profile_match(struct profile *profile, struct patterns *patterns, enum file_match files)
{
	bool *matches = mem_zero(profile->nodes.n, sizeof(*matches));
	bool *has_other_file = mem_zero(profile->nodes.n, sizeof(*has_other_file));
	bool *file_matches = mem_zero(profile->files.keys.n, sizeof(*file_matches));

	for (size_t i = 0; i < profile->files.keys.n; i++)
		file_matches[i] = patterns_match(
			patterns, &(struct pattern_target){ .file = profile->files.keys.v[i] });
	vec_each(pair, &profile->node_files.keys)
		(file_matches[pair->b] ? matches : has_other_file)[pair->a] = true;
	for (size_t id = 0; id < profile->nodes.n; id++) {
		matches[id] &= files == ANY_FILE || !has_other_file[id];
		matches[id] |= name_matches_node(profile, patterns, &profile->nodes.v[id]);
	}
	free(file_matches);
	free(has_other_file);
	return matches;
}

void profile_select(struct profile *profile, struct selection *selection)
{
	bool *included = profile_match(profile, &selection->only.patterns, ANY_FILE);
	bool *excluded = profile_match(profile, &selection->exclude.patterns, EVERY_FILE);

	for (size_t id = 0; id < profile->nodes.n; id++) {
		profile->nodes.v[id].excluded = excluded[id];
		profile->nodes.v[id].hidden =
			excluded[id] || (selector_has_frames(&selection->only) && !included[id]);
	}
	free(excluded);
	free(included);
}
