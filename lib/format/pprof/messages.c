#include "format/pprof/messages.h"

void messages_complain(struct messages *messages, const char *damage)
{
	if (!messages->damage)
		messages->damage = damage;
}

void messages_check_end(struct messages *messages, const struct cursor *cur)
{
	if (cur->overrun)
		messages_complain(messages, "a message is damaged");
}

struct scalars messages_scalars(struct messages *messages, struct cursor body)
{
	struct scalars scalars = {};

	for (struct field field; take_field(&body, &field);) {
		if (field.number < ARRAY_SIZE(scalars.of))
			scalars.of[field.number] = field.value;
	}
	messages_check_end(messages, &body);
	return scalars;
}

struct str messages_string(struct messages *messages, uint64_t index)
{
	if (index >= messages_count(messages, PROFILE_STRING)) {
		messages_complain(messages, "a string is not in the table of strings");
		return STR("");
	}

	struct cursor body = messages_body(messages, PROFILE_STRING, index);

	return (struct str){ (const char *)body.data + body.at, cursor_left(&body) };
}

void messages_add_integers(struct messages *messages, struct field *field, integers *list)
{
	if (field->wire != WIRE_BYTES) {
		vec_add(list, field->value);
		return;
	}
	while (cursor_left(&field->body))
		vec_add(list, take_varint(&field->body));
	messages_check_end(messages, &field->body);
}

uint32_t messages_find(struct messages *messages, unsigned kind, uint64_t id)
{
	const struct message_list *list = &messages->kinds[kind];

	if (!list->scattered && id - 1 < list->bodies.n)
		return (uint32_t)(id - 1);

	uint32_t index = pairs_find(&list->ids, id, 0);

	if (index == NO_ID)
		messages_complain(messages, "an id refers to no mapping, location or function");
	return index;
}

static void add_message(struct messages *messages, const struct field *field)
{
	struct message_list *list = &messages->kinds[field->number];

	/* Mappings, locations and functions have an id as their first field. */
	if (field->number >= PROFILE_MAPPING && field->number <= PROFILE_FUNCTION) {
		uint64_t id = messages_scalars(messages, field->body).of[1];

		list->scattered |= id != list->bodies.n + 1;
		if (pairs_add(&list->ids, id, 0) != list->bodies.n)
			messages_complain(messages, "an id is used twice");
	}
	vec_add(&list->bodies, (struct extent){ field->body.at, field->body.end });
}

int messages_index(struct messages *messages, struct cursor file, struct error *err)
{
	size_t start = 0;

	*messages = (struct messages){ .file = file };
	for (struct field field; take_field(&file, &field); start = file.at) {
		if (field.number == PROFILE_COMMENT)
			messages_add_integers(messages, &field, &messages->comments);
		else if (field.number <= PROFILE_STRING && field.wire == WIRE_BYTES)
			add_message(messages, &field);
		else if (field.number < PROFILE_FIELDS)
			messages->scalars[field.number] = field.value;
		if (messages->damage)
			return error_at(err, file.path, start, "%s", messages->damage);
	}
	if (!messages_count(messages, PROFILE_STRING) || messages_string(messages, 0).len)
		messages_complain(messages, "the table of strings is missing or cut short");
	return cursor_check(&file, start, "a field of the pprof profile", err);
}

void messages_free(struct messages *messages)
{
	for (size_t i = 0; i < ARRAY_SIZE(messages->kinds); i++) {
		vec_free(&messages->kinds[i].bodies);
		pairs_free(&messages->kinds[i].ids);
	}
	vec_free(&messages->comments);
}
