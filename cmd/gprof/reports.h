/* The outputs of prof-gprof. Each appends to cli->out, or to @out if it takes one. */
#ifndef PROF_GPROF_REPORTS_H
#define PROF_GPROF_REPORTS_H
#include "gprof/view.h"

/* Print the form feed that gprof puts between two reports, unless this is the first. */
static inline void start_report(struct output *out)
{
	if (out->has_written || out->buffer.n)
		output_str(out, STR("\f\n"));
}

/*
 * The flat profile and the call graph, as far as @reports has them. @whole is a view by function
 * that has not been filled. In timed.c.
 */
int print_timed(struct view *whole, unsigned reports, struct cli *cli);

/* -C and -A, through prof-annotate. In counted.c. */
int print_counts(struct dataset *data, struct request *request, struct cli *cli);
int print_source(struct dataset *data, struct request *request, struct cli *cli);

/* -r and -R, through prof-encode. In ordering.c. */
int print_function_order(struct dataset *data, struct request *request, struct cli *cli,
			 struct output *out);
int print_file_order(struct dataset *data, struct request *request, struct cli *cli);

/* -i, through prof-decode. In file_info.c. */
int print_file_info(struct request *request, struct cli *cli);

#endif
