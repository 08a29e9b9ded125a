#include "name/marks.h"

#include "base/table.h"
#include "name/parts.h"

enum {
	RUST_HASH_DIGITS = 16,
	/* Compilers add a number for each round of cloning, as in "f.isra.0.12". */
	MOST_CLONE_NUMBERS = 3,
	/* Finding a mark may take a look at the whole name. Any before these count as the name. */
	MOST_MARKS = 16,
};

static const char hash_digits[] = "0123456789abcdefghjkmnpqrstvwxyz";

/* The last mark of a name. If there is none, @len is 0. */
struct mark {
	size_t len;
	enum mark_kind kind;
};

static const struct suffix {
	const char *word;
	enum mark_kind kind;
	bool needs_number; /* without one it is a method, as in Java's "Object.clone" */
} suffixes[] = {
	{ "isra", MARK_CLONE, true },
	{ "constprop", MARK_CLONE, true },
	{ "part", MARK_CLONE, true },
	{ "clone", MARK_CLONE, true },
	{ "lto_priv", MARK_CLONE, true },
	{ "llvm", MARK_CLONE, true },
	{ "specialized", MARK_CLONE, true },
	{ "__uniq", MARK_CLONE, true },
	{ "__part", MARK_CLONE, true },
	{ "cold", MARK_CLONE, false },
	{ "localalias", MARK_CLONE, false },
	{ "_omp_fn", MARK_OPENMP, true },
	{ "_omp_cpyfn", MARK_OPENMP, true },
	{ "omp_outlined", MARK_OPENMP, false },
	{ "omp_outlined_debug__", MARK_OPENMP, false },
};

static bool consists_of(struct str text, const char *bytes)
{
	for (size_t i = 0; i < text.len; i++) {
		if (!text.p[i] || !strchr(bytes, text.p[i]))
			return false;
	}
	return text.len > 0;
}

static bool contains(struct str text, struct str piece)
{
	return memmem(text.p, text.len, piece.p, piece.len);
}

static struct str last_word(struct str text)
{
	size_t start = text.len;

	while (start && is_word_byte(text.p[start - 1]))
		start--;
	return str_from(text, start);
}

static bool is_rust_hash(struct str word)
{
	return word.len == 1 + RUST_HASH_DIGITS && word.p[0] == 'h' &&
	       consists_of(str_from(word, 1), "0123456789abcdef");
}

static enum mark_kind bracketed_kind(struct str inside)
{
	struct str rest = inside;

	if (str_starts(inside, STR("clone .")) || str_starts(inside, STR(".")))
		return contains(inside, STR("._omp_")) || contains(inside, STR(".omp_"))
			       ? MARK_OPENMP
			       : MARK_CLONE;
	/* The name of a codegen unit, which marks a local Rust function, holds a hash too. */
	if (is_rust_hash(str_word(&rest)) || contains(inside, STR("-cgu.")))
		return MARK_RUST_HASH;
	return MARK_OTHER;
}

/* " [a.c]", the "_[k]" of folded stacks, LLVM's " (.cold)" and py-spy's " (main.py:12)". */
static struct mark bracketed_mark(struct str name, char opener)
{
	const char *open = memrchr(name.p, opener, name.len);

	if (!open || open - name.p < 2)
		return (struct mark){};

	struct str inside = str_between(open + 1, name.p + name.len - 1);
	bool is_mark = inside.len && open[-1] == ' ';

	if (opener == '[')
		is_mark |= inside.len == 1 && open[-1] == '_';
	else if (is_mark)
		is_mark = inside.p[0] == '.' || contains(inside, STR(".py:"));
	if (!is_mark || memchr(inside.p, name.p[name.len - 1], inside.len))
		return (struct mark){};
	return (struct mark){ inside.len + 3, bracketed_kind(inside) };
}

/* ".isra.0", ".cold", or the bare ".1" of a nested function. */
static struct mark dotted_mark(struct str name)
{
	struct str head = name;
	size_t number_len = 0;

	for (size_t numbers = 0; numbers <= MOST_CLONE_NUMBERS; numbers++) {
		struct str word = last_word(head);

		if (head.len < word.len + 2 || word.p[-1] != '.')
			break;
		head.len -= word.len + 1;
		for (const struct suffix *s = suffixes; s < suffixes + ARRAY_SIZE(suffixes); s++) {
			if ((numbers || !s->needs_number) && str_eq(word, str_of(s->word)))
				return (struct mark){ name.len - head.len, s->kind };
		}
		if (!consists_of(word, "0123456789"))
			break;
		if (!numbers)
			number_len = word.len + 1;
	}
	return (struct mark){ number_len, MARK_OTHER };
}

/* "@plt" or "@@GLIBC_2.2.5". */
static struct mark version_mark(struct str name)
{
	constexpr size_t LONGEST_VERSION = 40;
	size_t start = name.len;

	while (start && name.len - start < LONGEST_VERSION &&
	       (is_word_byte(name.p[start - 1]) || name.p[start - 1] == '.'))
		start--;

	size_t version = start;

	while (start > 1 && version - start < 2 && name.p[start - 1] == '@')
		start--;
	return (struct mark){ start < version && version < name.len ? name.len - start : 0,
			      MARK_OTHER };
}

struct str v8_prefix(struct str name)
{
	static const char *const prefixes[] = { "JS:", "LazyCompile:", "Function:" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		size_t len = strlen(prefixes[i]);

		if (name.len > len && name.p[len] != ':' && str_starts(name, str_of(prefixes[i])))
			return (struct str){ name.p,
					     len + (strchr("~^+*", name.p[len]) != nullptr) };
	}
	return STR("");
}

/* Whether @name holds a hash, and so may have lost its prefix when it was bounded. */
static bool holds_hash(struct str name)
{
	for (const char *end; (end = memrchr(name.p, '}', name.len)); name.len--) {
		name.len = (size_t)(end + 1 - name.p);
		if (hash_find(name).len)
			return true;
	}
	return false;
}

/* The " app.js:3:14" of a JavaScript function. One that has no name goes by this place. */
static struct mark v8_place_mark(struct str name)
{
	struct str line = last_word(name), prefix = v8_prefix(name);

	if (!consists_of(line, "0123456789") || line.p == name.p || line.p[-1] != ':')
		return (struct mark){};

	const char *path = memmem(name.p, name.len, " /", 2);
	const char *start = path ? path : memrchr(name.p, ' ', name.len);
	bool is_mark = start && start > name.p + prefix.len &&
		       (prefix.len || holds_hash(str_between(name.p, start)));

	return (struct mark){ is_mark ? name.len - (size_t)(start - name.p) : 0, MARK_OTHER };
}

static struct mark last_mark(struct str name)
{
	if (str_ends(name, STR("]")) || str_ends(name, STR(")")))
		return bracketed_mark(name, name.p[name.len - 1] == ']' ? '[' : '(');

	struct str word = last_word(name);

	if (is_rust_hash(word) && name.len > word.len + 2 && !memcmp(word.p - 2, "::", 2))
		return (struct mark){ word.len + 2, MARK_RUST_HASH };

	struct mark mark = dotted_mark(name);

	mark = mark.len ? mark : version_mark(name);
	return mark.len ? mark : v8_place_mark(name);
}

struct str name_marks(struct str name)
{
	struct str head = name;

	for (size_t n = 0, len; n++ < MOST_MARKS && (len = last_mark(head).len);)
		head.len -= len;
	return str_from(name, head.len);
}

void marks_remove(struct str name, unsigned kinds, struct output *out)
{
	/* Marks are found from the last to the first, so those that stay gather at the end. */
	char *start = output_reserve(out, name.len), *end = start + name.len, *kept = end;

	struct mark mark;

	for (size_t n = 0; n++ < MOST_MARKS && (mark = last_mark(name)).len;) {
		name.len -= mark.len;
		if (!(mark.kind & kinds))
			kept = memcpy(kept - mark.len, name.p + name.len, mark.len);
	}

	struct str prefix = kinds & MARK_CLONE ? v8_prefix(name) : STR("");
	bool has_tier = prefix.len && !str_ends(prefix, STR(":"));

	start = put_str(start, (struct str){ prefix.p, prefix.len - has_tier });
	start = put_str(start, str_from(name, prefix.len));
	memmove(start, kept, (size_t)(end - kept));
	output_commit(out, start + (end - kept));
}

void hash_append(struct str text, struct output *out)
{
	uint64_t hash = hash_bytes(text.p, text.len, 0);

	output_str(out, STR(" {"));
	for (size_t i = 0; i < HASH_SIZE - 3; i++, hash <<= 5)
		output_char(out, hash_digits[hash >> 59]);
	output_char(out, '}');
}

struct str hash_find(struct str text)
{
	if (text.len > HASH_SIZE && str_ends(text, STR("}"))) {
		struct str hash = str_from(text, text.len - HASH_SIZE);

		if (str_starts(hash, STR(" {")) &&
		    consists_of((struct str){ hash.p + 2, HASH_SIZE - 3 }, hash_digits))
			return hash;
	}
	return str_from(text, text.len);
}
