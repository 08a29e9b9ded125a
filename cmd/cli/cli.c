#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/diagnose.h"
#include "cli/heap.h"
#include "stream/reader.h"
#include "stream/writer.h"

enum {
	HELP_COLUMN = 30,
	PIPE_SIZE = 1 << 20,
};

static const struct cli_option common_options[] = {
	{ 'o', "output", "FILE", "write to FILE, whole or not at all" },
	{ 'h', "help", nullptr, "print this help" },
	{ OPT_VERSION, "version", nullptr, "print the version" },
	{},
};

static const struct cli_option *common_options_of(const struct cli_program *program)
{
	return common_options + program->no_output_option;
}

static bool has_letter(const struct cli_option *option)
{
	return option->key < OPT_VERSION;
}

static int argument_kind(const struct cli_option *option)
{
	if (!option->arg)
		return no_argument;
	return option->arg[0] == '[' ? optional_argument : required_argument;
}

static void add_options(struct cli *cli, const struct cli_option *option)
{
	for (; option->name; option++) {
		vec_add(&cli->long_options, (struct option){ option->name, argument_kind(option),
							     nullptr, option->key });
		if (!has_letter(option))
			continue;
		output_char(&cli->short_options, (char)option->key);
		output_repeat(&cli->short_options, ':', (size_t)argument_kind(option));
	}
}

void cli_init(struct cli *cli, const struct cli_program *program, int argc, char **argv)
{
	*cli = (struct cli){ .program = program, .err.warn = diagnose, .argc = argc, .argv = argv };
	diagnose_init(program->name);
	heap_init();
	output_to_fd(&cli->out, STDOUT_FILENO, "standard output");
	output_str(&cli->short_options, program->runs_command ? STR("+:") : STR(":"));
	add_options(cli, program->options);
	add_options(cli, common_options_of(program));
	output_char(&cli->short_options, '\0');
	vec_add(&cli->long_options, (struct option){});
}

static void print_options(struct output *out, const struct cli_option *option)
{
	for (; option->name; option++) {
		char letter[] = { '-', (char)option->key, ',', '\0' };
		int kind = argument_kind(option);
		char *usage = mem_printf("  %3s --%s%s%s", has_letter(option) ? letter : "",
					 option->name, (const char *[]){ "", "=", "[=" }[kind],
					 kind ? option->arg + (kind == optional_argument) : "");

		if (strlen(usage) + 2 > HELP_COLUMN)
			output_printf(out, "%s\n%*s%s\n", usage, HELP_COLUMN, "", option->help);
		else
			output_printf(out, "%-*s%s\n", HELP_COLUMN, usage, option->help);
		free(usage);
	}
}

[[noreturn]] static void print_and_exit(struct cli *cli, int key)
{
	const struct cli_program *program = cli->program;

	cli->output_path = nullptr;
	if (key == OPT_VERSION) {
		output_printf(&cli->out, "%s (proftools) %s\n", program->name, PROF_VERSION);
	} else {
		output_printf(&cli->out, "usage: %s [OPTION...] %s\n%s\n\n", program->name,
			      program->operands, program->summary);
		print_options(&cli->out, program->options);
		print_options(&cli->out, common_options_of(program));
	}
	exit(cli_finish(cli, 0));
}

void cli_misuse(struct cli *cli, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(cli->err.text, sizeof(cli->err.text), format, args);
	va_end(args);
	if (cli->program->may_write_stream)
		diagnose_on_stream();
	diagnose_failure(&cli->err);
	fprintf(stderr, "usage: %s [OPTION...] %s\n", cli->program->name, cli->program->operands);
	_exit(2);
}

static void prepare_output_file(struct cli *cli)
{
	cli->out = (struct output){ .fd = -1 };
	cli->overwrite.files_follow = cli->program->gathers_inputs;
	for (char **operand = cli->operands; *operand; operand++)
		vec_add(&cli->inputs, *operand);
	overwrite_note_arguments(&cli->overwrite, cli->output_path, cli->inputs.v, cli->inputs.n);
}

const char *cli_implied_input(struct cli *cli, const char *path)
{
	vec_add(&cli->inputs, path);
	if (cli->output_path)
		overwrite_note_arguments(&cli->overwrite, cli->output_path, cli->inputs.v,
					 cli->inputs.n);
	return path;
}

/* The result of getopt_long(), after dealing with --help, --version and misuse. */
static int next_option(struct cli *cli)
{
	int key = getopt_long(cli->argc, cli->argv, cli->short_options.buffer.v,
			      cli->long_options.v, nullptr);
	const char *word = cli->argv[optind - 1];

	if (key == 'h' || key == OPT_VERSION)
		print_and_exit(cli, key);
	if (key == ':')
		cli_misuse(cli, "option '%s' needs an argument", word);
	if (key == '?' && optopt && strncmp(word, "--", 2) != 0)
		cli_misuse(cli, "unknown option '-%c'", optopt);
	if (key == '?')
		cli_misuse(cli, optopt ? "option '%s' takes no argument" : "unknown option '%s'",
			   word);
	return key;
}

int cli_next(struct cli *cli)
{
	int key;

	while ((key = next_option(cli)) == 'o' && !cli->program->no_output_option)
		cli->output_path = strcmp(optarg, "-") != 0 ? optarg : nullptr;
	if (key < 0) {
		cli->operands = cli->argv + optind;
		if (cli->output_path)
			prepare_output_file(cli);
		return 0;
	}
	for (cli->option = cli->program->options; cli->option->key != key;)
		cli->option++;
	cli->arg = optarg;
	if (optarg && str_eq(str_of(cli->option->arg), STR("FILE")))
		vec_add(&cli->inputs, optarg);
	return key;
}

uint64_t cli_number(struct cli *cli, uint64_t min, uint64_t max)
{
	struct str text = str_of(cli->arg);
	uint64_t value;

	if (!(str_starts(text, STR("0x")) ? parse_hex : parse_decimal)(text, &value) ||
	    value < min || value > max)
		cli_misuse(cli,
			   "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
			   cli->option->name, min, max, cli->arg);
	return value;
}

double cli_percent(struct cli *cli)
{
	struct str text = str_of(cli->arg);
	count_t value;

	text.len -= str_ends(text, STR("%"));
	if (!count_parse(text, &value) || value > count_of(100))
		cli_misuse(cli, "--%s takes a percentage from 0 to 100, not '%s'",
			   cli->option->name, cli->arg);
	return (double)value / (double)COUNT_ONE;
}

unsigned cli_choice(struct cli *cli)
{
	struct str choices = str_of(cli->option->arg);

	for (unsigned position = 0; choices.len; position++) {
		if (str_eq(str_cut(&choices, '|'), str_of(cli->arg)))
			return position;
	}
	cli_misuse(cli, "--%s takes %s, not '%s'", cli->option->name, cli->option->arg, cli->arg);
}

void cli_writes_stream(struct cli *cli)
{
	if (!cli->output_path)
		diagnose_on_stream();
	/* A large pipe lets this program run ahead of the next. Anything but a pipe declines. */
	fcntl(cli->out.fd, F_SETPIPE_SZ, PIPE_SIZE);
	stream_start(&cli->out);
}

int cli_read_stream(struct cli *cli, const char *path, struct sink *sink)
{
	struct input in = {};
	int rc = input_open(&in, path, &cli->err);

	if (!rc)
		rc = stream_read(&in, sink, &cli->err);
	input_close(&in);
	input_free(&in);
	return rc;
}

int cli_read_streams(struct cli *cli, struct sink *sink)
{
	int rc = *cli->operands ? 0 : cli_read_stream(cli, "-", sink);

	for (char **path = cli->operands; !rc && *path; path++)
		rc = cli_read_stream(cli, *path, sink);
	return rc;
}

static int deliver_output(struct cli *cli)
{
	struct str bytes = output_bytes(&cli->out);

	if (cli->output_path)
		return overwrite_check(&cli->overwrite, cli->output_path, bytes, &cli->err) < 0
			       ? -1
			       : file_replace(cli->output_path, bytes, &cli->err);
	if (output_flush(&cli->out, &cli->err) < 0)
		return -1;
	if (close(cli->out.fd) < 0 && errno != EBADF)
		return error_errno(&cli->err, cli->out.path, errno);
	return 0;
}

int cli_finish(struct cli *cli, int rc)
{
	if (rc >= 0)
		rc = deliver_output(cli);
	if (rc < 0 && cli->out.failed != EPIPE)
		diagnose_failure(&cli->err);
	output_free(&cli->out);
	output_free(&cli->short_options);
	vec_free(&cli->long_options);
	vec_free(&cli->inputs);
	return rc < 0;
}
