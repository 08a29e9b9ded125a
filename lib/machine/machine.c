#include "machine/machine.h"

#include <elf.h>

#include "base/mem.h"

static const struct machine *const machines[] = {
	&machine_x86_64, &machine_i386,	   &machine_aarch64,   &machine_arm,
	&machine_riscv,	 &machine_powerpc, &machine_powerpc64, &machine_s390,
	&machine_mips,	 &machine_m68k,	   &machine_vax,
};

const struct machine *machine_find(unsigned number)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		if (machines[i]->number == number)
			return machines[i];
	}
	return nullptr;
}

const char *machine_unsupported_name(unsigned number)
{
	static const struct {
		unsigned number;
		const char *name;
	} others[] = {
		{ EM_ALPHA, "Alpha" },
		{ EM_AMDGPU, "AMD GPU" },
		{ EM_ARC_COMPACT, "ARC" },
		{ EM_ARCV2, "ARC" },
		{ EM_AVR, "AVR" },
		{ EM_BPF, "BPF" },
		{ EM_CSKY, "C-SKY" },
		{ EM_CUDA, "CUDA" },
		{ EM_QDSP6, "Hexagon" },
		{ EM_IA_64, "Itanium" },
		{ EM_LOONGARCH, "LoongArch" },
		{ EM_MICROBLAZE, "MicroBlaze" },
		{ EM_MSP430, "MSP430" },
		{ EM_ALTERA_NIOS2, "Nios II" },
		{ EM_OPENRISC, "OpenRISC" },
		{ EM_PARISC, "PA-RISC" },
		{ EM_SPARC, "SPARC" },
		{ EM_SPARC32PLUS, "SPARC" },
		{ EM_SPARCV9, "SPARC" },
		{ EM_SH, "SuperH" },
		{ EM_XTENSA, "Xtensa" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (others[i].number == number)
			return others[i].name;
	}
	return nullptr;
}
