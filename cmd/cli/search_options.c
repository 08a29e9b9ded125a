#include "cli/search_options.h"

void search_option(struct search *search, struct cli *cli, int key)
{
	switch (key) {
	case 'b':
		vec_add(&search->binaries, cli->arg);
		break;
	case 'k':
		search->kernel = cli->arg;
		break;
	case 's':
		search->minix_tree = cli->arg;
		break;
	case OPT_SYSROOT:
		search->sysroot = cli->arg;
		break;
	case OPT_SEARCH_PATH:
		for (struct str list = str_of(cli->arg); list.len;)
			vec_add(&search->directories,
				arena_copy(&search->arena, str_cut(&list, ':')).p);
		break;
	case OPT_DEBUG_DIR:
		search->options.debug_dir = cli->arg;
		break;
	case OPT_RAW_NAMES:
		search->options.raw_names = true;
		break;
	case OPT_FORCE:
		search->force = true;
		break;
	case OPT_SKIP_STATICS:
		search->options.no_static = true;
		break;
	default:
		break;
	}
}
