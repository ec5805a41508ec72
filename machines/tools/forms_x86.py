"""The x86-64 instruction forms that the tables cover.

Each mnemonic is tried with every operand pattern of its group; the assembler inside llvm-mca
rejects the combinations that do not exist.  The names of forms must agree with
models/ir/form.c.
"""

import itertools
from typing import Iterable, Iterator

TRIPLE = "x86_64"
RICHEST_CPU = "sapphirerapids"  # it assembles every form

TYPICAL = {
    "integer": "addq r64,r64", "move": "movq r64,r64", "branch": "jcc",
    "integer-multiply": "imulq r64,r64", "integer-divide": "idivl r32",
    "add": "addpd xmm,xmm", "multiply": "mulpd xmm,xmm", "fma": "vfmaddpd xmm,xmm,xmm",
    "divide": "divpd xmm,xmm", "sqrt": "sqrtpd xmm,xmm", "convert": "cvtps2pd xmm,xmm",
    "shuffle": "unpcklpd xmm,xmm", "vector": "paddd xmm,xmm", "call": "jmp",
    "asm": "addq r64,r64", "load": "movupd mem,xmm", "store": "movupd xmm,mem",
}

# Distinct registers for each position, so that no sample is a zeroing idiom.
REGISTERS = {
    "r8": ["%cl", "%dl", "%bl", "%al"], "r16": ["%cx", "%dx", "%bx", "%ax"],
    "r32": ["%ecx", "%edx", "%ebx", "%eax"], "r64": ["%rcx", "%rdx", "%rbx", "%rax"],
    "st": ["%st(1)", "%st"], "imm": ["$3"] * 4, "mem": ["8(%rsi)"] * 4,
    **{file: [f"%{file}{n}" for n in range(1, 5)] for file in ("xmm", "ymm", "zmm", "k")},
}

# The member of a family of mnemonics that stands for all of it.
FAMILIES = {"cmovcc": "cmovl", "setcc": "setl", "fcmovcc": "fcmovb", "jcc": "jne 0",
            "jmp": "jmp 0", "call": "call 0",
            **{f"vfmadd{t}": f"vfmadd231{t}" for t in ("ps", "pd", "ss", "sd")},
            **{f"{v}cmp{t}": f"{v}cmplt{t}" for v in ("", "v") for t in ("ps", "pd", "ss", "sd")}}


def expand(*parts: str) -> list[str]:
    """Joins one word of each part in every way; '-' is the empty word."""
    choices = itertools.product(*(part.split() for part in parts))
    return ["".join(word for word in words if word != "-") for words in choices]


SIZED = ("mov movabs add sub adc sbb and or xor cmp test inc dec neg not lea mul imul div idiv "
         "sal shl sar shr rol ror shld shrd push pop bt bts btr btc bsf bsr popcnt lzcnt tzcnt "
         "xchg movbe movnti crc32")
UNSIZED = ("cmovcc setcc bswap andn bextr blsi blsr blsmsk bzhi shlx shrx sarx rorx mulx pdep pext "
           "movnti movzbw movzbl movzbq movzwl movzwq movsbw movsbl movsbq movswl movswq movslq "
           "prefetcht0 prefetcht1 prefetcht2 prefetchnta prefetchw")
PLAIN = ("jcc jmp call ret nop cltq cltd cqto cwtl cbtw cwtd leave vzeroupper pause mfence sfence "
         "lfence fldz fld1 fchs fabs fsqrt").split()
X87 = (expand("fadd fsub fsubr fmul fdiv fdivr", "- p s l") + expand("fld fst fstp", "- s l t")
       + expand("fild fistp fisttp", "s l q ll") + expand("fcomi fucomi", "- p")
       + ["fxch", "fcmovcc", "fldcw", "fnstcw"])

SSE = (
    expand("add sub mul div sqrt min max cmp round rcp rsqrt", "ps pd ss sd")
    + expand("and andn or xor unpckl unpckh shuf blend blendv hadd hsub addsub dp movmsk "
             "mova movu movnt movl movh", "ps pd")
    + expand("mov comi ucomi", "ss sd") + expand("mov", "dqa dqu ntdq ntdqa d q ddup sldup shdup")
    + expand("padd psub pcmpeq pcmpgt pinsr pextr pabs psign", "b w d q")
    + expand("padds psubs paddus psubus pavg", "b w") + expand("pmin pmax", "s u", "b w d q")
    + expand("psll psrl psra", "w d q dq") + expand("pmov", "sx zx", "bw bd bq wd wq dq")
    + expand("punpck", "l h", "bw wd dq qdq") + expand("pack", "ss us", "wb dw")
    + expand("cvt", "- t", "ps2dq pd2dq ss2si sd2si ps2qq pd2qq", "- l q x y")
    + expand("cvt", "dq2ps dq2pd ps2pd pd2ps ss2sd sd2ss si2ss si2sd qq2pd qq2ps", "- l q x y")
    + ("movhlps movlhps insertps extractps pand pandn por pxor ptest pmovmskb pmullw pmulld pmulhw "
       "pmulhuw pmulhrsw pmuldq pmuludq pmaddwd pmaddubsw psadbw pshufb pshufd pshuflw pshufhw "
       "palignr pblendw pblendvb phaddd phaddw "
       "aesenc aesenclast aesdec aesdeclast pclmulqdq").split())
AVX = (
    ["v" + name for name in SSE] + expand("vfmadd vrndscale", "ps pd ss sd")
    + expand("vpdp", "wssd busd") + expand("vbroadcast", "ss sd f128 i128")
    + expand("vpbroadcast vpblendm vpcmp vpcmpu", "b w d q")
    + expand("vinsert vextract", "f i", "128 32x4 64x2 32x8 64x4")
    + expand("vperm vpermil vpermi2 vpermt2 vmaskmov vblendm vtest", "ps pd")
    + expand("vperm vpermi2 vpermt2", "b w d q") + expand("vperm2", "f128 i128")
    + expand("vshuf", "f i", "32x4 64x2") + expand("vmovdq", "a u", "8 16 32 64")
    + expand("vpsllv vpsrlv vpsrav vpmaskmov vpand vpandn vpor vpxor vpternlog valign vprol", "d q")
    + expand("vpmov", "qd qw dw db wb") + ["vpblendd", "vpmullq", "vcvtph2ps", "vcvtps2ph"])
MASK = expand("kmov kand kandn kor kxor kxnor knot kortest ktest kshiftl kshiftr", "b w d q")
GATHERS = expand("vgather", "d q", "ps pd") + expand("vpgather", "d q", "d q")


def integer_patterns() -> list[str]:
    patterns = ["mem", "imm", "imm,mem", "r8,mem"]
    for size in ("r8", "r16", "r32", "r64"):
        patterns += [shape.replace("R", size) for shape in (
            "R", "R,R", "imm,R", "mem,R", "R,mem", "r8,R", "r16,R", "r32,R", "imm,R,R",
            "imm,mem,R", "R,R,R", "mem,R,R", "R,mem,R", "r8,R,R")]
    return patterns


def vector_patterns(widths: Iterable[str]) -> list[str]:
    patterns = ["r32,xmm", "r64,xmm", "xmm,r32", "xmm,r64", "ymm,r32", "mem,r32", "mem,r64",
                "imm,r32,xmm", "imm,r64,xmm", "imm,xmm,r32", "imm,xmm,r64", "r32,xmm,xmm",
                "r64,xmm,xmm", "imm,r32,xmm,xmm", "imm,r64,xmm,xmm", "ymm,zmm", "zmm,ymm",
                "imm,zmm,ymm", "imm,ymm,zmm,zmm"]
    for width in widths:
        patterns += [shape.replace("V", width) for shape in (
            "V,V", "mem,V", "V,mem", "xmm,V", "V,xmm", "r32,V", "r64,V", "imm,V", "V,V,V",
            "mem,V,V", "V,V,mem", "xmm,V,V", "imm,V,V", "imm,mem,V", "imm,V,xmm", "imm,V,mem",
            "imm,V,V,V", "imm,mem,V,V", "imm,xmm,V,V", "V,V,V,V", "V,mem,V,V", "V,V,k",
            "mem,V,k", "imm,V,V,k", "imm,mem,V,k")]
    return patterns


def sample(mnemonic: str, pattern: str) -> tuple[str, str]:
    kinds = pattern.split(",") if pattern else []
    operands = [REGISTERS[kind][position] for position, kind in enumerate(kinds)]
    if "blendv" in mnemonic and not mnemonic.startswith("v") and len(kinds) == 3:
        operands[0] = "%xmm0"
    return (f"{mnemonic} {pattern}".strip(),
            f"{FAMILIES.get(mnemonic, mnemonic)} {', '.join(operands)}")


def samples() -> Iterator[tuple[str, str]]:
    """Yields each form with a line of assembly that has it; a form may come more than once."""
    groups = [
        (PLAIN, [""]),
        (expand(SIZED, "b w l q") + UNSIZED.split(), integer_patterns()),
        (X87, ["st", "st,st", "mem"]),
        (SSE, vector_patterns(["xmm"])),
        (AVX, vector_patterns(["xmm", "ymm", "zmm"])),
        (MASK, ["k,k", "k,k,k", "imm,k,k", "r32,k", "k,r32", "r64,k", "k,r64", "mem,k", "k,mem"]),
    ]
    for mnemonics, patterns in groups:
        for mnemonic, pattern in itertools.product(mnemonics, sorted(set(patterns))):
            yield sample(mnemonic, pattern)
    for mnemonic in X87:
        yield f"{mnemonic} st,st", f"{mnemonic} %st, %st(1)"
    for mnemonic, width, index in itertools.product(GATHERS, *[["ymm", "xmm", "zmm"]] * 2):
        address = f"(%rsi,%{index}4,8)"
        yield f"{mnemonic} {width},mem,{width}", f"{mnemonic} %{width}1, {address}, %{width}2"
        yield f"{mnemonic} mem,{width}", f"{mnemonic} {address}, %{width}2 {{%k1}}"
        scatter = mnemonic.replace("gather", "scatter")
        yield f"{scatter} {width},mem", f"{scatter} %{width}2, {address} {{%k1}}"
