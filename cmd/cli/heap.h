/* Tuning malloc() for short runs that touch much memory once. */
#ifndef PROF_CLI_HEAP_H
#define PROF_CLI_HEAP_H

/*
 * Have the heap grow in huge pages. Page faults and TLB misses otherwise take a third of the time.
 * Call it before anything is allocated.
 */
void heap_init(void);

#endif
