/* What every flame graph carries: its style sheet, its controls and its script. */
#ifndef PROF_REPORT_FLAME_ASSETS_H
#define PROF_REPORT_FLAME_ASSETS_H

extern const char flame_style[];
extern const char flame_controls[];
extern const char flame_script[];

#endif
