"""The code that Debian ships, unpacked under the build folder when first needed."""

import dataclasses
import pathlib
import re
import subprocess

import product

FOLDER = product.BUILD / "sources"
XFOIL_FLAGS = ("-fdefault-real-8", "-fallow-argument-mismatch")
MAY_LOOP = re.compile(rb"\b(for|while|do|goto|forall|where|dimension|allocatable)\b|\(:", re.I)


@dataclasses.dataclass(frozen=True)
class Source:
    path: pathlib.Path
    flags: tuple[str, ...] = ()


def gcc_tests() -> pathlib.Path:
    """Returns the top of the GCC tree; only its test suites are there."""
    if not (FOLDER / "gcc").exists():
        archives = sorted(pathlib.Path("/usr/src/gcc-12").glob("gcc-12*.tar.*"))
        if not archives:
            raise SystemExit("gcc-12-source is missing; run 'make setup SETUP=corpus'")
        partial = FOLDER / "gcc.partial"
        partial.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "-xf", archives[0], "-C", partial, "--strip-components=1",
                        "--wildcards", "*/gcc/testsuite/gcc.dg", "*/gcc/testsuite/gcc.c-torture",
                        "*/gcc/testsuite/gfortran.dg", "*/libgomp/testsuite"], check=True)
        partial.rename(FOLDER / "gcc")
    return FOLDER / "gcc"


def debian_source(package: str) -> pathlib.Path:
    """Fetches a source package with a private copy of apt's lists, so no deb-src line is needed."""
    def unpacked() -> list[pathlib.Path]:
        return [path for path in FOLDER.glob(f"{package}-*") if path.is_dir()]

    if not unpacked():
        apt = FOLDER / "apt"
        (apt / "lists/partial").mkdir(parents=True, exist_ok=True)
        mirrors = subprocess.run(
            ["apt-get", "indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) main",
             "Created-By: Packages", "Origin: Debian", "Component: main"],
            capture_output=True, text=True, check=True).stdout.splitlines()
        (apt / "sources.list").write_text("".join(f"{line}\n" for line in sorted(set(mirrors))))
        command = ["apt-get", "-qq", f"-oDir::Etc::SourceList={apt}/sources.list",
                   "-oDir::Etc::SourceParts=-", f"-oDir::State::Lists={apt}/lists",
                   f"-oDir::Cache={apt}", "-oAPT::Sandbox::User=root"]
        for words in (["update"], ["source", package]):
            subprocess.run([*command, *words], cwd=FOLDER, check=True, stdout=subprocess.DEVNULL)
    return unpacked()[0]


def looping(folder: pathlib.Path, pattern: str, *flags: str) -> list[Source]:
    """Returns the files that may hold a loop, but none that puts the command line in its data."""
    texts = {path: re.sub(rb"\{ *dg-do", b"", path.read_bytes()) for path in folder.glob(pattern)}
    return [Source(path, flags) for path, text in sorted(texts.items())
            if MAY_LOOP.search(text) and b"compiler_options" not in text.lower()]


def wrapper(name: str, text: str, *flags: str) -> Source:
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / name).write_text(text)
    return Source(FOLDER / name, flags)


def tsvc() -> list[Source]:
    return looping(gcc_tests(), "gcc/testsuite/gcc.dg/vect/tsvc/*.c")


def blas() -> list[Source]:
    return [Source(path) for path in sorted(debian_source("lapack").glob("BLAS/SRC/*.f*"))]


def sqlite() -> list[Source]:
    top = debian_source("sqlite3")
    if not (top / "sqlite3.c").exists():
        for command in (["./configure"], ["make", "sqlite3.c"]):
            subprocess.run(command, cwd=top, check=True, capture_output=True)
    return [Source(top / "sqlite3.c")]


def lua() -> list[Source]:
    """Returns the files of the interpreter."""
    top = debian_source("lua5.4") / "src"
    (top / "lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH "any"\n')
    return [Source(path, ("-DLUA_USE_LINUX",)) for path in sorted(top.glob("*.c"))
            if path.name != "luac.c"]


def stb() -> list[Source]:
    names = ("image image_write image_resize truetype rect_pack perlin dxt ds sprintf "
             "hexwave c_lexer").split()
    return [wrapper(f"stb_{name}.c", f"#define STB_{name.upper()}_IMPLEMENTATION\n"
                    f"#include <string.h>\n#include <stb_{name}.h>\n", "-I/usr/include/stb")
            for name in names]


def eigen() -> list[Source]:
    uses = {"product": "a = b * b.transpose();", "lu": "x = a.partialPivLu().solve(x);",
            "cholesky": "x = a.llt().solve(x);", "qr": "x = a.householderQr().solve(x);",
            "arrays": "a = (a.array().exp() + b.array()).matrix(); x = a.colwise().sum();",
            "sparse": "SparseMatrix<double> s = a.sparseView(); x = s * (s * x).eval();"}
    return [wrapper(f"eigen_{name}.cc", "#include <Eigen/Eigen>\nusing namespace Eigen;\n"
                    f"void f(MatrixXd &a, MatrixXd &b, VectorXd &x) {{ {use} }}\n",
                    "-I/usr/include/eigen3") for name, use in uses.items()]


def nec2c() -> list[Source]:
    return [Source(path, ('-DPACKAGE_STRING="nec2c"',))
            for path in sorted(debian_source("nec2c").glob("*.c"))]


def lammps() -> list[Source]:
    """Returns the files of its serial build, which has no optional packages."""
    top = debian_source("lammps") / "src"
    if not (top / "lmpgitversion.h").exists():
        for command in (["sh", "Make.sh", "style"], ["sh", "Make.sh", "packages"],
                        ["make", "lmpinstalledpkgs.h", "gitversion"]):
            subprocess.run(command, cwd=top, check=True, capture_output=True)
    flags = ("-std=c++11", "-DLAMMPS_MEMALIGN=64", f"-I{top}", f"-I{top}/STUBS")
    return [Source(path, flags) for path in [*sorted(top.glob("*.cpp")), top / "STUBS/mpi.cpp"]]


def xfoil() -> list[Source]:
    names = ("xfoil xpanel xoper xtcam xgdes xqdes xmdes xsolve xbl xblsys xpol xplots pntops "
             "xgeom xutils modify blplot polplt aread naca spline plutil iopol gui sort dplot "
             "profil userio frplot0").split()
    return [Source(debian_source("xfoil") / f"src/{name}.f", XFOIL_FLAGS) for name in names]


def suites() -> dict[str, list[Source]]:
    tests = gcc_tests() / "gcc/testsuite"
    libgomp = gcc_tests() / "libgomp/testsuite"
    host = "-foffload=disable"
    return {
        "BLAS": blas(),
        "TSVC": tsvc(),
        "SQLite": sqlite(),
        "stb": stb(),
        "Eigen": eigen(),
        "nec2c": nec2c(),
        "LAMMPS": lammps(),
        "XFOIL": xfoil(),
        "vectoriser": looping(tests, "gcc.dg/vect/*.c", "-fopenmp-simd"),
        "graphite": looping(tests, "gcc.dg/graphite/*.c", "-fgraphite-identity",
                            "-floop-nest-optimize"),
        "torture": looping(tests, "gcc.c-torture/execute/*.c")
        + looping(tests, "gcc.c-torture/compile/[!l]*.c"),  # limits-*.c take minutes each
        "libgomp": looping(libgomp, "libgomp.c/*.c", "-fopenmp", host)
        + looping(libgomp, "libgomp.c++/*.C", "-fopenmp", host)
        + looping(libgomp, "libgomp.fortran/*.f90", "-fopenmp", host)
        + looping(libgomp, "libgomp.oacc-c-c++-common/*.c", "-fopenacc", host),
        "Fortran": looping(tests, "gfortran.dg/*.f90") + looping(tests, "gfortran.dg/vect/*.f*"),
        "LAPACK": looping(debian_source("lapack"), "SRC/*.f"),
    }
