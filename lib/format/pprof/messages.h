/*
 * Finding the messages of a pprof profile. They come in any order and refer to each other by id, so
 * one pass over the file indexes them before any is read.
 *
 * A look-up that finds damage returns an empty result and sets `damage`, so that a reader can take
 * all the fields of a message and then check once.
 */
#ifndef PROF_FORMAT_PPROF_MESSAGES_H
#define PROF_FORMAT_PPROF_MESSAGES_H
#include "format/pprof/pprof.h"
#include "format/pprof/wire.h"

typedef VEC(uint64_t) integers;

/* Where the body of a message is in the file. */
struct extent {
	size_t at, end;
};

/* The messages of one kind, in the order of the file. */
struct message_list {
	VEC(struct extent) bodies;
	struct pairs ids;
	bool scattered; /* the ids are not 1, 2, 3 and so on */
};

/* A kind of message goes by its field in the profile, such as PROFILE_LOCATION. */
struct messages {
	struct cursor file;
	struct message_list kinds[PROFILE_STRING + 1];
	uint64_t scalars[PROFILE_FIELDS]; /* the profile's own integer fields */
	integers comments;
	const char *damage; /* the first thing that was found wrong */
};

/* The integer fields of a message other than the profile, by number. */
struct scalars {
	uint64_t of[8];
};

/* Call messages_free() afterwards, even if this fails. */
int messages_index(struct messages *messages, struct cursor file, struct error *err);
void messages_free(struct messages *messages);

static inline size_t messages_count(const struct messages *messages, unsigned kind)
{
	return messages->kinds[kind].bodies.n;
}

static inline struct cursor messages_body(const struct messages *messages, unsigned kind,
					  size_t index)
{
	struct cursor cur = messages->file;

	cur.at = messages->kinds[kind].bodies.v[index].at;
	cur.end = messages->kinds[kind].bodies.v[index].end;
	return cur;
}

/* The index of the message of @kind that has @id, or NO_ID. */
uint32_t messages_find(struct messages *messages, unsigned kind, uint64_t id);
struct str messages_string(struct messages *messages, uint64_t index);
struct scalars messages_scalars(struct messages *messages, struct cursor body);
/* Append the values of a repeated integer field, which may come singly or packed. */
void messages_add_integers(struct messages *messages, struct field *field, integers *list);

/* Set `damage`, unless it is set. The second does so if @cur has overrun. */
void messages_complain(struct messages *messages, const char *damage);
void messages_check_end(struct messages *messages, const struct cursor *cur);

#endif
