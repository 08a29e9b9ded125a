#include "record/output_name.h"

#include <errno.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"

/* MPI's own come first: under mpirun in a Slurm job, SLURM_PROCID numbers the nodes. */
static bool find_rank(uint64_t *rank)
{
	static const char *const variables[] = {
		"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",	 "MV2_COMM_WORLD_RANK",
		"PALS_RANKID",		"ALPS_APP_PE", "FLUX_TASK_RANK", "SLURM_PROCID",
	};

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		if (parse_decimal(str_of(getenv(variables[i])), rank))
			return true;
	}
	*rank = 0;
	return false;
}

const char *output_name_default(void)
{
	uint64_t rank;

	return find_rank(&rank) ? "prof.out.%h.%r" : "prof.out";
}

char *output_name_expand(const char *pattern, pid_t pid, struct error *err)
{
	struct output name = {};
	struct utsname system;
	uint64_t rank;

	uname(&system);
	find_rank(&rank);
	for (const char *at = pattern; *at; at++) {
		if (*at != '%' || *++at == '%') {
			output_char(&name, *at);
		} else if (*at == 'h') {
			output_str(&name, str_of(system.nodename));
		} else if (*at == 'p' || *at == 'r') {
			output_decimal(&name, *at == 'p' ? (uint64_t)pid : rank);
		} else {
			error_set(err, "--output knows %%h, %%p, %%r and %%%%, not '%.2s'", at - 1);
			output_free(&name);
			return nullptr;
		}
	}
	output_char(&name, '\0');
	return name.buffer.v;
}

int output_name_check(const char *path, struct error *err)
{
	char *directory = file_beside(path, ".");
	struct stat status;
	bool exists = !stat(path, &status);
	int code = 0;

	if (exists && S_ISDIR(status.st_mode))
		code = EISDIR;
	else if ((!exists && (errno != ENOENT || !*path)) || (exists && access(path, W_OK) < 0) ||
		 ((!exists || S_ISREG(status.st_mode)) && access(directory, W_OK | X_OK) < 0))
		code = errno;
	free(directory);
	return code ? error_errno(err, path, code) : 0;
}
