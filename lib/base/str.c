#include "base/str.h"

static bool separates_words(char c)
{
	return c == ' ' || c == '\t';
}

int str_cmp(struct str a, struct str b)
{
	size_t shared = a.len < b.len ? a.len : b.len;
	int order = shared ? memcmp(a.p, b.p, shared) : 0;

	return order ? order : (a.len > b.len) - (a.len < b.len);
}

struct str str_trim(struct str s)
{
	while (s.len && separates_words(s.p[0]))
		s = str_from(s, 1);
	while (s.len && separates_words(s.p[s.len - 1]))
		s.len--;
	return s;
}

struct str str_cut(struct str *rest, char separator)
{
	const char *at = rest->len ? memchr(rest->p, separator, rest->len) : nullptr;
	struct str head = at ? str_between(rest->p, at) : *rest;

	*rest = str_from(*rest, head.len + (at != nullptr));
	return head;
}

struct str str_word(struct str *rest)
{
	while (rest->len && separates_words(rest->p[0]))
		*rest = str_from(*rest, 1);

	struct str word = { rest->p, 0 };

	while (word.len < rest->len && !separates_words(word.p[word.len]))
		word.len++;
	*rest = str_from(*rest, word.len);
	return word;
}

struct str str_basename(struct str path)
{
	const char *slash = path.len ? memrchr(path.p, '/', path.len) : nullptr;

	return slash ? str_between(slash + 1, path.p + path.len) : path;
}

bool str_has_drive(struct str path)
{
	return path.len > 1 && path.p[1] == ':';
}

bool str_is_absolute(struct str path)
{
	return str_starts(path, STR("/")) || str_has_drive(path);
}

struct str str_without_dot(struct str path)
{
	while (str_starts(path, STR("./")))
		path = str_from(path, 2);
	return path;
}
