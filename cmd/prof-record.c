#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cli/cli.h"
#include "record/command.h"
#include "record/output_name.h"
#include "record/program.h"
#include "record/recorder.h"
#include "runtime/sampler/environment.h"
#include "stream/writer.h"

enum {
	OPT_RATE = OPT_FIRST_OWN,
	OPT_LABEL
};

#define USUAL_RATE 250

static const struct cli_program program = {
	.name = "prof-record",
	.operands = "COMMAND [ARGUMENT...]",
	.summary = "Run a command, and write a profile of where it spends its CPU time.",
	.no_output_option = true,
	.runs_command = true,
	.options =
		(const struct cli_option[]){
			{ 'o', "output", "FILE",
			  "write this file, not prof.out; %h, %p and %r are the host, process and rank" },
			{ OPT_RATE, "rate", "HZ",
			  "samples in each second of CPU time; 250 by default" },
			{ OPT_LABEL, "label", "process|thread|comm|time",
			  "make this label a root of flame graphs; may be repeated" },
			{},
		},
};

struct record_job {
	struct cli cli;
	struct recorder_options options;
	const char *pattern;
	struct command command;
	struct rings rings;
	bool warned; /* that the command cannot be sampled */
};

static void parse_options(struct record_job *job)
{
	struct cli *cli = &job->cli;
	uint64_t highest = rings_highest_rate();

	job->pattern = output_name_default();
	job->options.rate = highest / MAX(highest / USUAL_RATE, 1);
	for (int key; (key = cli_next(cli));) {
		if (key == 'o')
			job->pattern = cli->arg;
		else if (key == OPT_RATE)
			job->options.rate = cli_number(cli, 1, NANOSECONDS);
		else
			job->options.labels |= (unsigned)LABEL_PROCESS << cli_choice(cli);
	}
	if (!*cli->operands)
		cli_misuse(cli, "no command was given");
	if (!strcmp(job->pattern, "-"))
		cli_misuse(cli, "standard output is the command's; --output needs a file");
	if (job->options.rate > highest) {
		error_warn(&cli->err, "this kernel can take only %" PRIu64 " samples in a second",
			   highest);
		job->options.rate = highest;
	}
}

static int check_output(struct record_job *job)
{
	char *path = output_name_expand(job->pattern, getpid(), &job->cli.err);

	if (!path)
		cli_misuse(&job->cli, "%s", mem_printf("%s", job->cli.err.text));

	int rc = output_name_check(path, &job->cli.err);

	free(path);
	return rc;
}

/* Warn of a @problem, which is freed, and say what to use instead. */
static void suggest_perf(struct record_job *job, char *problem)
{
	char *line = program_quote(job->cli.operands);

	error_warn(&job->cli.err, "%s; use: perf record --call-graph dwarf -- %s", problem, line);
	job->warned = true;
	free(line);
	free(problem);
}

static int start_command(struct record_job *job, const char *sampler)
{
	char *setting = rings_setting(&job->rings, sampler),
	     *path = program_find(*job->cli.operands);
	const char *obstacle = path ? program_obstacle(path) : nullptr;

	if (obstacle)
		suggest_perf(job, mem_printf("%s %s, so it cannot be sampled", *job->cli.operands,
					     obstacle));
	unsetenv(SESSION_VARIABLE);

	char **environment = mem_zero(environment_room(environ, setting), sizeof(char *));

	environment_build(environment, environ, setting, !path || !program_is_foreign(path));

	int rc = command_start(&job->command, job->cli.operands, environment, &job->rings,
			       &job->cli.err);

	free(environment);
	free(setting);
	free(path);
	return rc;
}

static int write_profile(struct record_job *job, struct recorder *recorder, const char *path)
{
	uint64_t cpu_time = job->command.cpu_time;
	const char *shortfall = recorder_shortfall(recorder, cpu_time);
	struct output text = {};
	struct writer writer;

	if (shortfall && !job->warned)
		suggest_perf(job, mem_printf("most of the time was not sampled: %s", shortfall));
	writer_init(&writer, &text);

	int rc = writer_close(&writer,
			      recorder_finish(recorder, cpu_time, &writer.sink, &job->cli.err));

	umask(S_IRWXG | S_IRWXO);
	if (!rc)
		rc = file_replace(path, output_bytes(&text), &job->cli.err);
	output_free(&text);
	return rc;
}

static int record(struct record_job *job)
{
	struct error *err = &job->cli.err;
	char *path = output_name_expand(job->pattern, job->command.pid, err);
	struct recorder *recorder = recorder_create(&job->rings, &job->options, path);
	int rc = 0;

	/* After a failure the command still runs to its end. */
	for (bool running = true; running;) {
		rings_sleep(&job->rings);
		running = command_is_running(&job->command);
		if (!rc)
			rc = recorder_read(recorder, err);
	}
	rings_close(&job->rings);
	if (!rc)
		rc = write_profile(job, recorder, path);
	recorder_destroy(recorder);
	free(path);
	return rc;
}

int main(int argc, char **argv)
{
	struct record_job job = { .rings.fd = -1 };
	struct error *err = &job.cli.err;
	char *sampler = nullptr;

	command_init(&job.command);
	cli_init(&job.cli, &program, argc, argv);
	parse_options(&job);

	int rc = check_output(&job);

	if (!rc && HOST_MACHINE == EM_NONE)
		rc = error_set(err, "only x86-64 and AArch64 can be sampled; use perf record");
	if (!rc && !(sampler = program_find_sampler(err)))
		rc = -1;
	if (!rc)
		rc = rings_create(&job.rings, job.options.rate, err);
	if (!rc)
		rc = start_command(&job, sampler);
	if (!rc)
		rc = record(&job);
	rings_close(&job.rings);
	free(sampler);

	int own_status = cli_finish(&job.cli, rc), status = command_exit_status(&job.command);

	return status ? status : own_status;
}
