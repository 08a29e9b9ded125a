#include "cli/encoding.h"

#include <unistd.h>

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
