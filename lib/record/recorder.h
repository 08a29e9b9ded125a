/*
 * The recorder: it takes the samples that the preloaded library (runtime/sampler) makes, unwinds
 * them, adds equal stacks, and at the end names them. cmd/record starts the command.
 *
 * rings.h reads the samples, live_processes.h knows each process's mappings, and mapped_files.h
 * their files.
 */
#ifndef PROF_RECORD_RECORDER_H
#define PROF_RECORD_RECORDER_H
#include "format/format.h"
#include "record/rings.h"

struct recorder_options {
	uint64_t rate;
	/* As in decode_options. Process, thread and comm become tags if they are not chosen. */
	unsigned labels;
};

struct recorder;

/* @rings and @path, the profile's name in messages, must outlive it. */
struct recorder *recorder_create(struct rings *rings, const struct recorder_options *options,
				 const char *path);
void recorder_destroy(struct recorder *recorder);

/* Take the samples that are waiting. */
int recorder_read(struct recorder *recorder, struct error *err);

/* Why most of @cpu_time, which is in nanoseconds, has no samples. Null if most of it has. */
const char *recorder_shortfall(const struct recorder *recorder, uint64_t cpu_time);

/* Feed @sink the symbolized profile. What the samples lack of @cpu_time becomes [unsampled]. */
int recorder_finish(struct recorder *recorder, uint64_t cpu_time, struct sink *sink,
		    struct error *err);

#endif
