"""Corrections to LLVM's scheduling models of Intel's servers, and of Zen 2 and Zen 5.

Where no measurement is named, the figures are estimates from how the cores are built.
"""

import re

from corrections_zen import correct_zen, gather_lanes, set_interval
from row import Ports, Row

# Cycles between independent copies, and latencies, where time_forms.py on a Zen 5 disagrees with
# LLVM's Zen 4 by half or more.
ZEN5_INTERVALS = {
    r"v?(fmadds|u?comis|maxs|mins|cmp[sp]|movmskp)[sd] ": 0.5,
    r"v?cvtt?s[sd]2si|v?cvtsi2s[sd][lq]? mem": 0.5,
    r"vperm|v(extract|insert|shuf)[fi]|vp?broadcast\w+ xmm,[yz]|valign": 0.5,
    r"vcvt(dq2pd|ps2pd|t?pd2dq)": 0.5,
    r"imul[lq] \w+,": 0.5,
    r"v?div[sp]d ": 4,
    r"v?sqrt[sp]d ": 7.5,
    r"i?divq": 7,
}
ZEN5_LATENCIES = {r"v(extract[fi]\w+|permq|permpd|align.|shuf[fi]\w+) imm,zmm": 5,
                  r"f(add|subr?|mul)p? st": 6}
FLOATING_DIVIDE = r"v?(div|sqrt)([sp][sd]) "


def move_demand(row: Row, old: Ports, new: Ports) -> None:
    if old in row.demands:
        row.demands[new] = row.demands.get(new, 0) + row.demands.pop(old)


def vector_bytes(form: str) -> int:
    return 64 if "zmm" in form else 32 if "ymm" in form else 16


def wide_access_p(form: str) -> bool:
    """Whether the memory operand of FORM is a whole vector of 32 bytes or more."""
    return vector_bytes(form) > 16 and not re.search("broadcast|insert|extract|cvt|pmov", form)


def set_integer_divide(row: Row, uops: int, latency: int, interval: int) -> None:
    """Replaces all but the load of a division by a stay in the divider."""
    row.demands = {ports: cycles for ports, cycles in row.demands.items()
                   if ports <= {"Port2", "Port3", "Port02", "Port03", "Port10"}}
    row.demands[frozenset({"Divider"})] = interval
    row.uops, row.latency = uops + row.loads, latency


def fast_integer_divide(row: Row) -> None:
    if re.match(r"i?div[bwl] ", row.form):
        set_integer_divide(row, 4, 12, 6)
    elif re.match(r"i?divq ", row.form):
        set_integer_divide(row, 4, 18, 10)


def plain_wide_load(row: Row) -> None:
    """LLVM gives a 64-byte load the blend that only a masked load needs."""
    if re.match(r"vmov\w+ mem,zmm", row.form):
        row.uops = 1
        row.demands = {ports: cycles for ports, cycles in row.demands.items()
                       if ports.isdisjoint({"Port0", "Port00"})}


def second_wide_unit(row: Row, first: str, second: str) -> None:
    """LLVM describes the client core, which does 64-byte arithmetic on one port.  The server core
    has a second unit, without which the chip could not reach its peak of 32 flops a cycle."""
    if re.match(r"v(fmadd|add|sub|mul|min|max|cvt|rndscale|pmul|pmadd)\w* .*zmm", row.form):
        move_demand(row, frozenset({first}), frozenset({first, second}))


def correct_skylake(row: Row) -> None:
    """LLVM charges every signed division with the microcode of the 64-bit one.  And it lets every
    store use port 7, which cannot add an index; GCC's loops over arrays mostly have one.  Wide
    loads do not sustain two a cycle: in RRZE-HPC's measurements of the load, update and copy
    kernels they take about 15% longer."""
    addressing = frozenset({"Port2", "Port3"})
    move_demand(row, addressing | {"Port7"}, addressing)
    if row.loads and wide_access_p(row.form) and addressing in row.demands:
        row.demands[addressing] += 0.15
    plain_wide_load(row)
    if re.match(r"i?div[bwl] ", row.form):
        set_integer_divide(row, 10, 26, 6)


def correct_icelake(row: Row) -> None:
    """LLVM keeps Skylake's microcoded division, which this core replaced by a divider.  And it lets
    wide loads and stores pass each other freely.  In RRZE-HPC's measurements the load, store and
    copy kernels take 0.9, 1 and 1.9 cycles a line from L1 with AVX-512, and 1.1, 1 and 1.6 with
    AVX, so they take turns at the cache."""
    if (row.loads or row.stores) and wide_access_p(row.form):
        load, store = (0.9, 1) if "zmm" in row.form else (0.3, 0.5)
        row.demands[frozenset({"Cache"})] = store if row.stores else load
    plain_wide_load(row)
    second_wide_unit(row, "Port0", "Port5")
    fast_integer_divide(row)


def correct_sapphire_rapids(row: Row) -> None:
    """LLVM has no dividers, so that a division would start every cycle; they get the intervals of
    its model of Ice Lake.  And one of the fast adders feeds the next in 2 cycles."""
    plain_wide_load(row)
    second_wide_unit(row, "Port00", "Port05")
    fast_integer_divide(row)
    row.demands.pop(frozenset({"PortInvalid"}), None)
    if found := re.match(FLOATING_DIVIDE, row.form):
        interval = 3 if found[2][1] == "s" else 4 if found[1] == "div" else 6
        row.demands[frozenset({"FPDivider"})] = interval * vector_bytes(row.form) // 16
    if re.match(r"v?(add|sub)[sp][sd] [xy]mm", row.form):
        row.latency = 2


def correct_zen2(row: Row) -> None:
    """LLVM lets any of the three address units store, where the streaming kernels show one store a
    cycle.  It blocks an adder's pipe for as long as the divider behind it is busy.  And it gives
    all microcode one micro-operation and a latency of 100.  That loads and stores share 64 bytes a
    cycle is published by RRZE-HPC in its ECM-Model repository."""
    if (row.loads or row.stores) and wide_access_p(row.form):
        row.demands[frozenset({"Cache.0", "Cache.1"})] = 1
    if row.latency == 100 and not re.match("pdep|pext|pause", row.form):
        row.uops = 8 * gather_lanes(row.form) if "gather" in row.form else 20 if row.stores else 6
        row.latency = 20 if row.loads else 6
    if row.stores:
        row.demands[frozenset({"Store"})] = 1
    pipe = frozenset({"FPU3"})
    if re.match(FLOATING_DIVIDE, row.form) and pipe in row.demands:
        move_demand(row, pipe, frozenset({"FPDivider"}))
        row.demands[pipe] = 1


def correct_zen5(row: Row) -> None:
    """LLVM answers with its model of Zen 4.  Zen 5 has six integer units for four, four pipes to
    memory for three, two stores a cycle for one, adders of 2 cycles, and in servers pipes of 64
    bytes for 32."""
    correct_zen(row)
    row.demands.pop(frozenset({"Operand"}), None)
    move_demand(row, frozenset(f"ALU{unit}" for unit in range(4)),
                frozenset(f"ALU{unit}" for unit in range(6)))
    move_demand(row, frozenset({"FPSt"}), frozenset({"FPSt", "FPSt.1"}))
    if row.stores and not re.search("[xyz]mm|^f", row.form):
        row.demands = {ports: min(cycles, 1) if min(ports).startswith("Store") else cycles
                       for ports, cycles in row.demands.items()}
    for kind in ("AGU", "LSU."):
        three = frozenset(f"{kind}{unit}" for unit in range(3))
        if three in row.demands and not row.loads:
            row.demands[three] = min(row.demands[three], 1)
        move_demand(row, three, three | {f"{kind}3"})
    if "zmm" in row.form and not re.search("gather|scatter", row.form):
        row.demands = {ports: max(cycles / 2, min(cycles, 1))
                       for ports, cycles in row.demands.items()}
    if re.match(r"v?(add|sub)[sp][sd] [xyz]mm", row.form):
        row.latency = 2
    for pattern, interval in ZEN5_INTERVALS.items():
        if re.match(pattern, row.form):
            set_interval(row, interval)
    for pattern, latency in ZEN5_LATENCIES.items():
        if re.match(pattern, row.form):
            row.latency = latency
    if re.match(r"v?mov[dq] xmm,r", row.form):  # it takes only the pipes of stores
        row.demands = dict.fromkeys(row.demands, 1)
