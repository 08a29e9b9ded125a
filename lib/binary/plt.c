#include "binary/load.h"

void load_plt(struct binary *binary)
{
	(void)binary;
}
