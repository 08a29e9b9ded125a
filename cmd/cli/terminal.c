#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum {
	USUAL_WIDTH = 80,
};

bool terminal_color(const struct cli *cli, enum color_choice choice)
{
	if (choice != COLOR_AUTO)
		return choice == COLOR_ALWAYS;
	return isatty(cli->out.fd) && !str_eq(str_of(getenv("TERM")), STR("dumb")) &&
	       !str_of(getenv("NO_COLOR")).len;
}

size_t terminal_width(const struct cli *cli)
{
	struct winsize size;

	if (cli->output_path || ioctl(cli->out.fd, TIOCGWINSZ, &size) < 0)
		return 0;
	return size.ws_col ? size.ws_col : USUAL_WIDTH;
}
