#include "cli/encoding.h"

#include <unistd.h>

#include "cli/decoding.h"

bool encoding_option(struct encoding *encoding, struct cli *cli, int key)
{
	if (key == 'o')
		encoding->path = strcmp(cli->arg, "-") != 0 ? cli->arg : NULL;
	if (key == 't')
		encoding->format = cli_format(cli, true);
	return key == 'o' || key == 't';
}

void cli_writes_format(struct cli *cli, const struct format *format)
{
	if (format->binary && isatty(STDOUT_FILENO))
		cli_misuse(cli, "%s is not for a terminal; use -o or a pipe", format->name);
	if (format == format_by_name("stream"))
		cli_writes_stream(cli);
}
