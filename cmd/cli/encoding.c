#include "cli/encoding.h"

#include <unistd.h>

#include "merge/store.h"

const struct format *encoding_format(struct cli *cli)
{
	cli_choice(cli);
	return format_by_name(cli->arg);
}

const struct format *encoding_start(struct cli *cli, const struct format *chosen)
{
	const struct format *format = chosen ? chosen : &format_stream;

	if (cli->output_path) {
		format = chosen ? chosen : format_by_path(cli->output_path);
		cli->overwrite.keeps_format =
			cli->overwrite.named && store_present_format(cli->output_path) == format;
		return format;
	}
	if (format->binary && isatty(STDOUT_FILENO))
		cli_misuse(cli, "%s is not for a terminal; use -o or a pipe", format->name);
	if (format == &format_stream)
		cli_writes_stream(cli);
	return format;
}
