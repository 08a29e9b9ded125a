#include "report/flame/assets.h"

const char flame_style[] = {
#embed "page.css" suffix(, 0)
};

const char flame_controls[] = {
#embed "controls.xml" suffix(, 0)
};

const char flame_script[] = {
#embed "page.js" suffix(, 0)
};
