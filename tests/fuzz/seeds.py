"""Writes the fuzzers' first inputs: seeds.py DIRECTORY, which gets a folder for each target."""
import gzip
import pathlib
import shutil
import struct
import subprocess
import sys

FIXTURES = pathlib.Path(__file__).resolve().parent.parent / "fixtures"
sys.dont_write_bytecode = True
sys.path.insert(0, str(FIXTURES))
import gmon
import sampled

OUT = pathlib.Path(sys.argv[1])
COUNTS = {1: 3, 4: 9}
GMON_STREAM = b"""#prof 1
#module path=- pointer=8 order=little
#histogram low=0x1000 high=0x1044 bins=20 unit=seconds/100 scale=38550 origin=gnu covers=text
sample|3|seconds/100|-|0x1004|4|f|a.c|3
sample|0.25|seconds/100|-|0x1024|2|g<int>(int) [clone .part.1]|-|-
arc|5|calls|-|0x1024|1|g<int>(int) [clone .part.1]|-|-|-|0x1000|16|f|-|-
arc|2|calls|-|0x1004|1|f|-|-|-|0x1020|tail|g<int>(int) [clone .part.1]|-|-|-|0x1030|16|main
arc|1e+06|calls|-|0x1004|1|f|-|-|-|0x1030|16|main
block|7|runs|-|0x1004|1|f|a.c|3
"""
STACK_STREAM = b"""#module path=/lib/a\\x20b build-id=0102 base=segment source=/src
sample|2|cycles*4001/2|/lib/a b|+0x10|inline|h|h.h|9|/lib/a b|+0x10|1|f\\t|-|-|-|-|label|rank 1\r
sample|1|cycles*7|[kernel]|0xFF10|1|k|-|-|p|0x20|1|f|-|-|p|0x20|1|f|-|-|p|0x30|1|main
"""
TEXTS = {
    "addresses": (b"0x8000134\n0xffffffff\n", b"     12 8000134\n      3 80001a0\n",
                  b"PC samples\r\naddress;count\r\n0x8000134;12\r\nsleep;3\r\n"),
    "addresses": [b"0x11d6\n0x11d6\n0x11f9\n", b"0x11d6 900\n0x11f9 12\n", b"pc,count\r\n08000120,3\r\n0800013a,1\r\n"],
    "folded": [b"main;f<int>;g_[i] 3\nmain;h_[k] 2.5\nmain 1\n", b"a;b 1\r\n", "a;b 1\n".encode("utf-16")],
    "pmcstat": [b"0x401010 main 0x401000 0x401020\n0x800601010 a b 0x1000 0x1020\n"],
    "perf-script": [
        b"# comment\nprog 7/8 [001] 1.500: 1000 cycles:u: \n\t4010 f+0x10 (inlined)\n"
        b"\t4010 main+0x4 (/bin/prog)\n\tff10 [unknown] ([kernel.kallsyms])\n\n",
        b"   a b 7 1.5: 250 cpu-clock: 4010 main+0x4 (/bin/prog)\n",
        b" instruction trace error type 1 time 1.4 cpu 0 pid 7 tid 7 ip 0 code 8: Lost trace data\n"
        b"p 7 1.5: 1 cpu_core/cycles/u:\n\t4010 f\n  f.h:3 (inlined)\n\t4010 main (/bin/p)\n  p[4010]\n\n"],
    "name": [
        b"void (*a::b<c<%s>::f(int) const::{lambda()#1}::operator<< <d>(e))(g) [clone .cold]\nb::*" % (b"int, " * 30 + b"x>"),
        b"<a::V<T> as b::D>::f::<fn(u8) -> u8>::h0123456789abcdef.llvm.1\nV::f(...)",
        b"a.com/b.(*T[int]).F.isra.0@plt [a.c]\nlabel:key=*"],
    "nm": [
        b"0000000000001000 T main\n0000000000001040 t f.cold\n0000000000001080 W _ZN1aIiED0Ev\n"
        b"00000000000010c0 t f\n                 U puts\n0000000000001100 T etext\n",
        b"00001000 00000020 T __m_MOD_f\n00001020 00000010 t pkg__sub\ta.c:3\n00001040 T _gfortran_x\n",
        b"1000 T _ada_m\n1010 T p__tSO\n1020 T _D1m1fFHPiQcZv\n1030 T _RNvCs1_1a1f\n1040 T _ZN1a17h0123456789abcdefE\n",
        b"ffffffff81000000 T _text\nffffffffc0001000 t f\t[module]\n", b"main T 1000 20\n"],
}


def seed(target, *inputs):
    folder = OUT / target
    folder.mkdir(parents=True, exist_ok=True)
    for data in inputs:
        (folder / f"seed-{len(list(folder.iterdir()))}").write_bytes(data)


def gmon_seeds(t):
    arcs = [(0x1008, 0x1024, 5), (0x1028, 0x1004, 2)]
    gnu_arcs, bsd_arcs = (b"".join(form(*arc) for arc in arcs) for form in (t.arc, t.bsd_arc))
    shape = (0x1000, 0x1040, 16, COUNTS)
    seed("gmon", t.header() + t.histogram(*shape) + gnu_arcs + t.blocks({0x1004: 7}),
         (t.header() + t.glibc_histogram(0x1000, 0x1044, {0x1010: 2}) + gnu_arcs) * 2)
    seed("ld-profile", t.header(0x1FFFF) + bytes(3) + t.histogram(*shape) + t.pack("IIAAI", 1, 1, 8, 36, 5))
    seed("bsd", t.bsd(*shape) + bsd_arcs, t.bsd(*shape, spare=32, code="I") + bsd_arcs)
    seed("old-bsd", t.old_bsd(*shape, padding=t.pointer - 4) + bsd_arcs)
    for kind in 4, 5:
        seed("apple", t.apple((kind, t.pack("IA", 1, 0x1000) + b"/lib/a\0"),
                              (1, t.bsd(*shape)), (2, t.pack(f"AAI{t.pointer - 4}x", *arcs[1])),
                              (3, t.pack("AAII", *arcs[0], 1))))


def perf_seeds(p):
    start = p.comm(1, 7, b"prog", execs=True) + p.mmap(2, 7, 0x5000, 0x1000, 0, b"/bin/prog", b"\1\2")
    start += p.mmap(0, -1, 0xFF00, 0x900, 0xFF00, b"[kernel.kallsyms]_text") + p.fork(3, 7, 8)
    samples = p.sample(4, 8, 0x5010, 0x5100) + p.sample(5, 7, p.KERNEL, 0xFF10, p.DEFERRED, 77) + p.deferred(6, 77, 0x5010)
    seed("perf", p.file(start + samples, names=[b"cycles:u"], build_ids=[(b"/bin/prog", b"\1\2")]),
         p.pipe(start + p.sample(4, 7, 0x5010, counters=[10, 4]), [p.attr(group=True), p.attr(1)], [b"a", b"b"]),
         *(p.pipe(p.compressed(start + samples, 99, kind)) for kind in (81, 83)))
    start += p.ksymbol(3, 0xFF80, 16, b"bpf_prog_1") + p.ROUND
    stack = p.user_state([0x7000 + 8 * i for i in range(8)] + [0x5010] + [0] * 11, p.words([0x5100, 0x5200]))
    for attr, tail, features in (
            (p.attr(branches=0x20800), p.calls((0x5100, 0x5000), hw_index=True),
             {28: p.pack("I", 1) + p.string(b"branches") + p.string(b"1")}),
            (p.attr(registers=0xFF0FFF, more=p.STACK), stack, {3: p.string(b"host"), 4: p.string(b"6.1")}),
            (p.attr(registers=1 << 30), p.user_state([0x5100]), {6: p.string(b"aarch64")}),
            (p.attr(10, more=p.RAW), p.off_cpu(7, 500, 0x5010, 0x5100), {})):
        records = start + p.sample(4, 7, p.KERNEL, 0xFF88, p.USER, 0x5010, tail=tail) + p.ROUND + p.aux(8)
        seed("perf", p.pipe(records, [attr], [b"offcpu-time"], features), p.file(records, [attr], features=features))


def hwpmc_seed(h):
    seed("hwpmc", h.initialize() + h.allocate(7, 0x21, 4096, b"CLOCK" * (h.release > 10)) +
         h.execs(2, 5, b"/bin/prog", 0x9000, 0x1000) + h.map_in(2, 5, 0x7000, b"/lib/a") + h.fork(3, 5, 6) +
         h.sample(4, 6, 0x7010, 0x1100) + h.map_out(5, 5, 0x7000, 0x8000) + h.sample(6, 5, 0x1010, user=False) +
         h.map_in(7, -1, 0xC0000000, b"kernel") + h.sample(7, 5, 0xC0000010, 0x1010, user=False))


def machine_seed(elf):
    """The executable sections of a program, behind the header that machine.c describes."""
    wide, big = elf[4] == 2, elf[5] == 2
    layout = "<>"[big] + ("18xH20xQI6xHH" if wide else "18xH12xII6xHH")
    machine, table, flags, size, n = struct.unpack_from(layout, elf)
    switches = wide | big << 1 | (machine == 40) << 2 | 16
    for at in range(table, table + n * size, size):
        kind, address, start, length = struct.unpack_from("<>"[big] + "8x4" + "IQ"[wide], elf, at)
        if kind & 4:
            seed("machine", struct.pack("<BBIQ", machine, switches, flags, address) + elf[start:start + length])


def program_seeds():
    """Small programs from every compiler that is installed."""
    source, program = FIXTURES / "fuzz/program.c", OUT / "program.exe"
    machines = "aarch64 i686 m68k mips powerpc powerpc64 riscv64 s390x".split()
    compilers = ["gcc", "gcc -gdwarf-4 -gz -fcf-protection", "clang -ffunction-sections", "arm-linux-gnueabihf-gcc"]
    for compiler in [*compilers, *(f"{m}-linux-gnu-gcc" for m in machines), "x86_64-w64-mingw32-gcc"]:
        if not shutil.which(compiler.split()[0]):
            continue
        link = "-DWHOLE -Wl,-e,top" if "mingw" in compiler else "-Wl,-z,max-page-size=16,-z,norelro,--build-id"
        subprocess.run([*compiler.split(), "-O2", "-g", "-fPIC", "-shared", "-nostdlib", *link.split(),
                        f"-ffile-prefix-map={source.parent}=/src", f"-ffile-prefix-map={pathlib.Path.cwd()}=/src",
                        source, "-o", program], check=True)
        seed("binary", program.read_bytes())
        if compiler.split()[0] in ("gcc", "clang", "aarch64-linux-gnu-gcc"):
            seed("unwind", program.read_bytes())
        if "mingw" not in compiler:
            machine_seed(program.read_bytes())
    subprocess.run(["gcc", "-O1", "-g", "-fsanitize-coverage=trace-pc", "-static", "-nostdlib", "-DWHOLE",
                    "-Wl,-e,top,--defsym,__sanitizer_cov_trace_pc=outside,-z,max-page-size=16",
                    f"-ffile-prefix-map={source.parent}=/src", f"-ffile-prefix-map={pathlib.Path.cwd()}=/src",
                    source, "-o", program], check=True)
    seed("annotate", program.read_bytes())
    program.unlink()


for pointer, big in (8, False), (4, True):
    gmon_seeds(gmon.Target(pointer, "<>"[big]))
    perf_seeds(sampled.Perf(big=big))
    for release in 10, 12, 14:
        hwpmc_seed(sampled.Hwpmc(release, pointer=pointer, big=big))
    seed("gperftools", sampled.Gperftools(pointer, big).profile(
        [(2, 0x5010, 0x5100), (1, 0x9000)],
        b"0x5010 a.b (B.java:3)\n" if big else b"build=/b\n5000-6000 r-xp 0000 08:01 7 $build/prog\n", java=big))
    profile = sampled.Pprof().profile(
        [(b"samples", b"count"), (b"cpu", b"nanoseconds")], [([1, 2], [2, 20]), ([2], [1, 10])],
        [(1, 0x5010, (b"f", b"f.h", 3), (b"g", b"g.c", 9)), (1, 0x5100)], [(0x5000, 0x6000, 0, b"/prog", b"0102")], big)
    seed("pprof", profile, gzip.compress(profile, mtime=0))
seed("minix", sampled.Minix().old([(b"kernel", 32), (b"vfs", 5)], 30, 20),
     sampled.Minix().new([(-2, b"kernel", 32), (0, b"vfs", 5), (0, b"vfs", 6)], 30, 20))
seed("stream", *(text.replace(b"|", b"\t") for text in (GMON_STREAM, STACK_STREAM)))
seed("annotate", *(text.replace(b"|", b"\t") + b"\fint f()\r\n{\n\tg();\xe9\n}\n" for text in (GMON_STREAM, STACK_STREAM)))
for name, texts in TEXTS.items():
    seed(name, *texts)
program_seeds()
