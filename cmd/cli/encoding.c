#include "cli/encoding.h"

#include <unistd.h>

#include "base/file.h"
#include "merge/store.h"

const struct format *encoding_start(struct cli *cli, const struct format *chosen)
{
	const struct format *stream = format_by_name("stream"), *format = chosen ? chosen : stream;

	if (cli->output_path)
		return chosen ? chosen : format_by_path(cli->output_path);
	if (format->binary && isatty(STDOUT_FILENO))
		cli_misuse(cli, "%s is not for a terminal; use -o or a pipe", format->name);
	if (format == stream)
		cli_writes_stream(cli);
	return format;
}

int encoding_check_inputs(struct cli *cli, const struct paths *paths)
{
	if (!cli->output_path)
		return 0;

	char *output = file_real_path(cli->output_path);
	size_t named = 0, found = 0;

	for (char **operand = cli->operands; *operand; operand++)
		named += file_leads_to(*operand, output);
	vec_each(path, &paths->list)
		found += file_leads_to(*path, output);
	free(output);
	if (found > named)
		return error_set(&cli->err,
				 "%s is in a directory or list that is being merged; "
				 "remove it, or add to it with prof-merge --into",
				 cli->output_path);
	return found ? store_check_replaceable(cli->output_path, &cli->err) : 0;
}
