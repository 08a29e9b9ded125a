/* libFuzzer's way in. FUZZ in the environment names the target. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct fuzz_target target;

	if (!target.name) {
		const char *name = getenv("FUZZ");

		target = fuzz_target_named(name ? name : "");
	}
	fuzz_run(&target, (struct str){ (const char *)data, size });
	return 0;
}
