/* Apple's and NeXT's gmon files: a magic number, then typed sections, for several images. */
#include "base/escape.h"
#include "format/gmon/bsd.h"

#define MAGIC_32 0xbeefbabe
#define MAGIC_64 0xbeefbabf

enum {
	OLD_HEADER_SIZE = 12,
	SITE_SIZE = 4,
	MAX_RANGES = 4096, /* each arc is looked up among them */
};

enum section_type {
	SECTION_SAMPLES = 1,
	SECTION_ARCS,
	SECTION_ORDERED_ARCS,
	SECTION_SLIDES,
	SECTION_HEADERS,
};

/* The shared libraries, from the first section that lists them. */
struct images {
	VEC(struct image {
		uint64_t address; /* its slide, or where its header was loaded */
		struct str path;
	})
	list;
	uint32_t type;
};

/* The pointer width that the magic number at @cur gives in its byte order, or 0. */
static unsigned magic_at(struct cursor cur)
{
	uint32_t magic = cursor_u32(&cur);

	return magic == MAGIC_32 ? 4 : magic == MAGIC_64 ? 8 : 0;
}

static void take_images(struct cursor *section, uint32_t type, struct images *images,
			struct counters *counters)
{
	if (images->type)
		return;
	images->type = type;
	for (uint32_t n = cursor_u32(section);
	     n && !section->overrun && images->list.n < MAX_RANGES; n--) {
		struct image image = { .address = cursor_uint(section, counters->pointer) };

		image.path = escape(&counters->arena, cursor_string(section));
		vec_add(&images->list, image);
	}
	/* NeXT has other tables under these types. Its addresses stay as they were at run time. */
	if (section->overrun || cursor_left(section) >= counters->pointer)
		images->list.n = 0;
}

/* The library that holds @shape. That is the @nth histogram, not counting the main program's. */
static const struct image *image_of(const struct images *images, const struct histogram *shape,
				    size_t nth)
{
	const struct image *found = nullptr;

	if (images->type == SECTION_SLIDES)
		return nth < images->list.n ? &images->list.v[nth] : nullptr;
	vec_each(image, &images->list) {
		if (image->address <= shape->low && (!found || image->address > found->address))
			found = image;
	}
	return found;
}

/* The first range is the main program's, and it may be repeated. */
static void name_libraries(const struct images *images, struct counters *counters)
{
	size_t nth = 0;

	for (size_t i = 1; i < counters->histograms.n; i++) {
		struct bins *bins = &counters->histograms.v[i];

		if (bins->shape.low == counters->histograms.v->shape.low)
			continue;

		const struct image *image = image_of(images, &bins->shape, nth++);

		if (!image || image->address > bins->shape.low)
			continue;
		bins->shape.module = image->path;
		bins->slide = image->address;
		bins->shape.low -= bins->slide;
		bins->shape.high -= bins->slide;
	}
}

static int add_section(struct cursor *cur, const struct decode_options *options,
		       struct images *images, struct counters *counters, struct error *err)
{
	size_t start = cur->at;
	uint32_t type = cursor_u32(cur);
	struct cursor section = cursor_part(cur, cursor_u32(cur));
	unsigned padding = type == SECTION_ORDERED_ARCS || counters->pointer == 8 ? 4 : 0;
	int rc = cursor_check(cur, start, "a section", err);

	if (rc < 0)
		return -1;
	switch (type) {
	case SECTION_SAMPLES:
		if (counters->histograms.n == MAX_RANGES)
			return error_at(err, cur->path, start, "more than the limit of %d ranges",
					MAX_RANGES);
		return bsd_add_histogram(
			&section, bsd_at_header(&section, counters->pointer) ? 0 : OLD_HEADER_SIZE,
			options, counters, err);
	case SECTION_ARCS:
	case SECTION_ORDERED_ARCS:
		while (!rc && cursor_left(&section))
			rc = gmon_add_arc(&section, 4, padding, counters, err);
		return rc;
	case SECTION_SLIDES:
	case SECTION_HEADERS:
		take_images(&section, type, images, counters);
		return 0;
	default:
		return error_at(err, cur->path, start, "unknown section type %u", type);
	}
}

static int parse_apple(struct cursor *cur, const struct decode_options *options,
		       struct counters *counters, struct error *err)
{
	struct images images = {};
	int rc = 0;

	if (!magic_at(*cur))
		cur->big_endian = !cur->big_endian;
	counters->pointer = magic_at(*cur);
	counters->big_endian = cur->big_endian;
	counters->site_size = SITE_SIZE;
	if (!counters->pointer)
		return error_at(err, cur->path, cur->at, "not an Apple gmon file");
	cursor_u32(cur);
	while (!rc && cursor_left(cur) && !magic_at(*cur))
		rc = add_section(cur, options, &images, counters, err);
	name_libraries(&images, counters);
	vec_free(&images.list);
	return rc;
}

static bool probe_apple(struct str head)
{
	return magic_at(cursor_over("", head, false)) || magic_at(cursor_over("", head, true));
}

static int read_apple(struct input *in, const struct decode_options *options, struct sink *sink,
		      struct error *err)
{
	return gmon_read(in, parse_apple, options, sink, err);
}

const struct format format_apple = { .name = "apple", .probe = probe_apple, .read = read_apple };
