#include "cli/decoding.h"

/* The format that the current option names. It must have a reader. */
static const struct format *readable_format(struct cli *cli)
{
	const struct format *format = format_by_name(cli->arg);
	struct output names = {};

	if (format && format->read)
		return format;
	for (const struct format *const *known = formats; *known; known++) {
		if ((*known)->read)
			output_printf(&names, " %s", (*known)->name);
	}
	cli_misuse(cli, "cannot read format '%s'; choose from:%.*s", cli->arg,
		   STR_FMT(output_bytes(&names)));
}

/* A name may hold commas itself, so the whole list is added as well as each of its parts. */
static void add_names(choices *names, struct str list)
{
	vec_add(names, list);
	while (list.len)
		vec_add(names, str_cut(&list, ','));
}

static void add_pids(struct decode_options *options, struct cli *cli)
{
	struct str list = str_of(cli->arg);
	uint64_t pid;

	do {
		if (!parse_decimal(str_cut(&list, ','), &pid) || pid > UINT32_MAX)
			cli_misuse(cli, "--pid takes process ids, not '%s'", cli->arg);
		vec_add(&options->pids, (uint32_t)pid);
	} while (list.len);
}

/* Seconds, to a millionth, as nanoseconds. If @text is empty, *@nanoseconds stays as it is. */
static bool parse_seconds(struct str text, uint64_t *nanoseconds)
{
	count_t millionths;

	if (!text.len)
		return true;
	if (!count_parse(text, &millionths))
		return false;
	*nanoseconds = (uint64_t)MIN(millionths * 1000, UINT64_MAX);
	return true;
}

static void set_time(struct decode_options *options, struct cli *cli)
{
	struct str to = str_of(cli->arg), from = str_cut(&to, '-');

	options->time_from = 0;
	options->time_to = UINT64_MAX;
	if (!strchr(cli->arg, '-') || !parse_seconds(from, &options->time_from) ||
	    !parse_seconds(to, &options->time_to) || options->time_from >= options->time_to)
		cli_misuse(cli, "--time takes a range of seconds such as 2-3.5, 2- or -3, not '%s'",
			   cli->arg);
}

void decoding_option(struct decoding *decoding, struct cli *cli, int key)
{
	struct decode_options *options = &decoding->options;

	switch (key) {
	case OPT_FILES_FROM:
		vec_add(&decoding->lists, cli->arg);
		break;
	case OPT_EVENT:
		add_names(&options->events, str_of(cli->arg));
		break;
	case OPT_COMM:
		add_names(&options->comms, str_of(cli->arg));
		break;
	case OPT_PID:
		add_pids(options, cli);
		break;
	case OPT_LABEL:
		options->labels |= 1U << cli_choice(cli);
		break;
	case OPT_TIME:
		set_time(options, cli);
		break;
	case OPT_SALVAGE:
		options->salvage = true;
		break;
	case OPT_FORMAT:
		options->format = readable_format(cli);
		break;
	case OPT_POINTER:
		options->pointer = 4U << cli_choice(cli);
		break;
	case OPT_RATE:
		options->rate = cli_number(cli, 1, UINT32_MAX);
		break;
	case OPT_BIN_BITS:
		options->bin_bytes = 1U << cli_choice(cli);
		break;
	case OPT_ARC_BITS:
		options->arc_bytes = 4U << cli_choice(cli);
		break;
	default:
		break;
	}
}

int decoding_gather(struct decoding *decoding, struct cli *cli, const char *fallback)
{
	int rc = 0;

	for (char **path = cli->operands; !rc && *path; path++)
		rc = paths_add(&decoding->paths, *path, &cli->err);
	for (size_t i = 0; !rc && i < decoding->lists.n; i++)
		rc = paths_add_listed(&decoding->paths, decoding->lists.v[i], &cli->err);
	if (!rc && !decoding->paths.list.n)
		rc = paths_add(&decoding->paths, fallback, &cli->err);
	decoding->options.one_of_many = decoding->paths.list.n > 1;
	return rc;
}

void decoding_free(struct decoding *decoding)
{
	vec_free(&decoding->options.events);
	vec_free(&decoding->options.comms);
	vec_free(&decoding->options.pids);
	vec_free(&decoding->lists);
	paths_free(&decoding->paths);
}
