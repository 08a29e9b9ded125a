/* The style sheet and the script that every flame graph carries. */
#ifndef PROF_REPORT_FLAME_ASSETS_H
#define PROF_REPORT_FLAME_ASSETS_H

extern const char flame_style[];
extern const char flame_script[];

#endif
