#include "cli/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <unistd.h>

#include "base/mem.h"

enum {
	HUGE_PAGE = 2 << 20,
	SMALL_HEAP = 16 << 10, /* enough to print the help or a complaint */
	FIRST_STEP = 64 << 20, /* of address space, not of memory */
};

/* Never touched: it moves the start of the heap to SMALL_HEAP below a huge page. */
static char *volatile skipped;

void heap_init(void)
{
	mallopt(M_MMAP_THRESHOLD, MEM_LARGE);
	mallopt(M_TRIM_THRESHOLD, 2 * FIRST_STEP);
	mallopt(M_TOP_PAD, FIRST_STEP);

	char *start = sbrk(0);
	size_t skip = (-(uintptr_t)start - SMALL_HEAP) % HUGE_PAGE;

	skipped = malloc(skip);
	/* Under a tight limit that fails, and the heap grows in the usual way. */
	mallopt(M_TOP_PAD, HUGE_PAGE);
	if ((char *)sbrk(0) > start + skip + SMALL_HEAP)
		mem_advise_huge(start + skip + SMALL_HEAP, sbrk(0));
}
