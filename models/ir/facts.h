/* What the plugin records about the loops of one function.  Facts depend on the source and the
   compiler's flags alone, never on the machine or the problem sizes.

   A nest is a program in gated single-assignment form: a list of nodes in execution order.  The
   nodes before the first loop are the values that enter the nest.  A loop is a range of nodes that
   repeats until one of its EXIT nodes fires.  For

       for (i = 0; i < n; i++) s += a[i];

   the list is

       1 const 0      4 const 8       7 phi 1 14     10 exit 9         13 add 8 12
       2 const 0.0    5 symbol n      8 phi 2 13     11 index 6 7 4    14 add 7 3
       3 const 1      6 symbol a      9 le 5 7       12 load 11

   and the loop is nodes 7 to 14.

   Trip counts, address polynomials, reductions and pointer swaps follow from this program;
   analysis/ derives them.  Beside it, each loop lists the machine loops that GCC made of it.

   The numbers of all enumerators and flags here are part of the note format: only append. */
#ifndef PM_IR_FACTS_H
#define PM_IR_FACTS_H

#include "base/text.h"
#include "ir/code_options.h"

/* Caps on what is analysed; past one, a nest is skipped with that reason. */
enum { PM_MAX_DEPTH = 12, PM_MAX_NODES = 50000, PM_MAX_NEST_LOOPS = 1000 };

/* A position in pm_nest.nodes.  Node 0 is a placeholder that stands for "none". */
typedef uint32_t pm_ref;

typedef enum pm_kind {
  PM_VOID,
  PM_BOOL,
  PM_INT,
  PM_UINT,
  PM_POINTER,
  PM_FLOAT,
  PM_COMPLEX,
  PM_AGGREGATE,
} pm_kind;

/* A kind and a size in bytes.  For a vector, the kind is that of a lane and the size the whole. */
typedef uint32_t pm_type;
#define PM_TYPE(kind, bytes) ((pm_type)(kind) | (pm_type)(bytes) << 3)
#define PM_TYPE_KIND(type) ((pm_kind)((type)&7))
#define PM_TYPE_BYTES(type) ((type) >> 3)
#define PM_BOOL_TYPE PM_TYPE(PM_BOOL, 1)
enum { PM_MAX_TYPE_BYTES = 1 << 28 };

typedef enum pm_op {
  PM_OP_NONE,
  PM_OP_CONST, /* value; for floating point, the bits of a double with the bytes reversed */
  /* A named value from outside; name is NULL if the source gives it none.  It is likely, but not
     sure, to equal a.  A pointer may be an offset from the symbols b and c. */
  PM_OP_SYMBOL,
  PM_OP_LOAD,   /* from address a + value; for a memvar, b is its content on entry to the nest */
  PM_OP_STORE,  /* b to address a + value; an outlined region knows b by the name, if any */
  PM_OP_INDEX,  /* address a + b * c; value is the declared number of elements, or 0 */
  PM_OP_PHI,    /* a in the first iteration, then the last iteration's b; may have a name */
  PM_OP_EXIT,   /* leaves the loop if a; afterwards, whether the loop was left here */
  PM_OP_GUARD,  /* the predicate a, which holds in a share `weight` of the loop's iterations */
  PM_OP_SELECT, /* a ? b : c */
  PM_OP_ADD,
  PM_OP_SUB,
  PM_OP_MUL,
  PM_OP_DIV,
  PM_OP_MOD,
  PM_OP_NEG,
  PM_OP_ABS,
  PM_OP_MIN,
  PM_OP_MAX,
  PM_OP_AND,
  PM_OP_OR,
  PM_OP_XOR,
  PM_OP_NOT,
  PM_OP_SHL,
  PM_OP_SHR,
  PM_OP_LT,
  PM_OP_LE,
  PM_OP_EQ,
  PM_OP_NE,
  PM_OP_CONVERT,
  PM_OP_BITCAST,
  PM_OP_COMPLEX, /* a + b i */
  PM_OP_REAL,
  PM_OP_IMAG,
  PM_OP_CALL,  /* name(a, b, c); name is NULL for a call through a pointer */
  PM_OP_OTHER, /* an operation called name on a, b and c that the facts cannot express */
  PM_OP_COUNT
} pm_op;

extern const char *const pm_op_names[PM_OP_COUNT];

enum pm_node_flag {
  PM_NODE_OBJECT = 1,       /* symbol: the address of an object of `value` bytes (0: unknown) */
  PM_NODE_RESTRICT = 2,     /* symbol: a pointer that no other base pointer aliases */
  PM_NODE_EXTENT = 4,       /* symbol: declared as a dimension of an array */
  PM_NODE_EXACT = 8,        /* div: there is no remainder */
  PM_NODE_COLD = 16,        /* exit: an error path */
  PM_NODE_NONTEMPORAL = 32, /* store: bypasses the caches */
  PM_NODE_PURE = 64,        /* call: writes no memory */
  PM_NODE_RESUMED = 128,    /* symbol: a variable of an earlier loop, as that loop left it */
  PM_NODE_GIVEN = 256,      /* guard: the user has given its weight; never stored */
  PM_NODE_ATOMIC = 512,     /* load or store: part of an atomic operation; never stored */
  PM_NODE_VOLATILE = 1024,  /* load or store */
  PM_NODE_STRIDE = 2048,    /* symbol or max: Fortran multiplies a subscript of an array by it */
  PM_NODE_ARGUMENT = 4096,  /* symbol: a pointer that was made before the function was entered */
  PM_NODE_SCRATCH = 8192,   /* symbol: an object that is never read outside the nest */
  PM_NODE_KNOWN = 16384,    /* symbol: such an object, that starts as pm_nest.contents says */
  PM_NODE_PUNS = 32768,     /* load or store: it may meet data of any type */
  PM_NODE_WRAPS = 65536,    /* a signed integer that wraps around, as under -fwrapv */
};

typedef struct pm_node {
  uint32_t op; /* pm_op */
  pm_type type;
  pm_ref a, b, c;
  pm_ref guard; /* the node runs only if this GUARD holds */
  int64_t value;
  const char *name;
  uint32_t line;    /* of a load, store or call; where the function sets a symbol */
  uint32_t memvar;  /* a number for all accesses to one integer or pointer at a fixed address */
  uint32_t flags;   /* pm_node_flag */
  uint32_t lanes;   /* 0 for a scalar */
  uint32_t edition; /* tells apart a function's symbols that have one name and other values */
  /* From outside the nest: the statement of the skeleton that has its value, or 0.  That may be one
     within the nest, whose value is then the same in each iteration.  A guard has the first of its
     block, and a load or store at an address that moves has its own. */
  uint32_t statement;
  double weight;
} pm_node;

/* What an instruction does, for costing one that the machine's table lacks. */
typedef enum pm_class {
  PM_CLASS_INTEGER,
  PM_CLASS_MOVE, /* also a plain load or store */
  PM_CLASS_BRANCH,
  PM_CLASS_INTEGER_MULTIPLY,
  PM_CLASS_INTEGER_DIVIDE,
  PM_CLASS_ADD,
  PM_CLASS_MULTIPLY,
  PM_CLASS_FMA,
  PM_CLASS_DIVIDE,
  PM_CLASS_SQRT,
  PM_CLASS_CONVERT,
  PM_CLASS_SHUFFLE,
  PM_CLASS_VECTOR, /* other work in vector or floating-point registers */
  PM_CLASS_CALL,
  PM_CLASS_ASM,
  PM_CLASS_COUNT
} pm_class;

extern const char *const pm_class_names[PM_CLASS_COUNT];

/* A mnemonic with the kinds of its operands, such as "vaddpd mem,ymm,ymm". */
typedef struct pm_form {
  const char *text;
  uint32_t kind; /* pm_class */
  uint32_t load_bytes, store_bytes;
  uint32_t flops;
  const char *callee;
} pm_form;

/* The form that stands for the address update of a pre- or post-indexed access. */
#define PM_WRITEBACK_FORM "(writeback)"

/* How an instruction uses the result of another. */
typedef enum pm_edge_kind {
  PM_EDGE_DATA,
  PM_EDGE_ADDRESS,
  PM_EDGE_MEMORY,
  PM_EDGE_PART_OF_MEMORY, /* the store holds only part of what is loaded */
} pm_edge_kind;

/* A dependency on the instruction PRODUCER of the pass DISTANCE passes earlier. */
enum { PM_MAX_EDGE_DISTANCE = 7 };
#define PM_EDGE(producer, distance, kind) ((producer) << 5 | (distance) << 2 | (kind))
#define PM_EDGE_PRODUCER(edge) ((edge) >> 5)
#define PM_EDGE_DISTANCE(edge) ((edge) >> 2 & 7)
#define PM_EDGE_KIND(edge) ((pm_edge_kind)((edge)&3))

typedef struct pm_insn {
  uint32_t form;    /* in pm_function.forms */
  pm_indices edges; /* PM_EDGE values */
  double weight;    /* executions per pass */
  uint32_t guard; /* 1 + the position, among the nest's GUARD nodes, of the one it is under; or 0 */
  uint32_t addend; /* 1 + the edge that brings only what a product is added to; or 0 */
} pm_insn;

/* What the optimiser did to a loop, or to one version of it. */
enum pm_transform {
  PM_VECTORISED = 1,
  PM_UNROLLED = 2,
  PM_JAMMED = 4,
  PM_INTERCHANGED = 8,
  PM_DISTRIBUTED = 16,
  PM_VERSIONED = 32,
  PM_REMAINDER = 64,    /* version: runs the left-over iterations */
  PM_FALLBACK = 128,    /* version: runs when a check such as one for overlap fails */
  PM_UNIT_STRIDE = 256, /* version: runs when the unknown strides are 1 */
  PM_FULLY_UNROLLED = 512,
  PM_LIBRARY_CALL = 1024, /* version: a call to memset or the like in place of a machine loop */
  PM_OUTER_VECTORISED = 2048,
  PM_SPLIT = 4096,
  PM_SCALAR_COPY = 8192, /* version: kept as it was, for when the loop is not vectorised */
};

/* One machine loop.  Its instructions are those outside its inner machine loops, and outside the
   conditional remainders of those. */
typedef struct pm_version {
  uint32_t iterations_per_pass; /* for PM_FULLY_UNROLLED, one pass is the whole loop instead */
  PM_ARRAY(pm_insn) insns;
  double frequency;    /* GCC's estimate of passes per call, to choose among equals */
  uint32_t transforms; /* pm_transform */
  uint32_t part;       /* versions with different parts all run, each over all iterations */
  const char *library; /* the function called, for PM_LIBRARY_CALL */
  uint32_t lanes;      /* iterations per vector, if vectorised */
  uint32_t
      remainder_insns; /* in the copies of its remainder that were unrolled, under conditions */
  /* Not stored with the facts: the tool sets these where it can, from the linked binary. */
  uint64_t address;
  uint32_t code_bytes; /* 0 if the address is unknown */
} pm_version;

typedef enum pm_flop_kind {
  PM_FLOP_ADD,
  PM_FLOP_MULTIPLY,
  PM_FLOP_DIVIDE,
  PM_FLOP_SQRT,
  PM_FLOP_KINDS
} pm_flop_kind;

extern const char *const pm_flop_names[PM_FLOP_KINDS];

/* Operations of one kind and precision in an iteration, as written, inner loops apart. */
typedef struct pm_flops {
  uint32_t kind; /* pm_flop_kind */
  uint32_t bytes;
  double count;
} pm_flops;

/* A function of the inline stack, and the place where it calls the frame before it. */
typedef struct pm_frame {
  const char *function;
  const char *file;
  uint32_t line;
  const char *module; /* of a Fortran routine; NULL if it has none, or that was not recorded */
} pm_frame;

/* Where a loop is reported. */
typedef struct pm_place {
  const char *file;
  uint32_t line, column;
  const char *function;            /* where the loop is written, mangled */
  PM_ARRAY(pm_frame) inlined_into; /* nearest caller first */
  const char *module; /* of a Fortran routine; NULL if it has none, or that was not recorded */
} pm_place;

enum pm_loop_flag {
  PM_LOOP_SYNTHETIC = 1, /* made by the compiler and not listed */
  PM_LOOP_PARALLEL = 2,  /* its iterations are shared among threads */
  PM_LOOP_SIMD = 4,      /* declared free of dependences between neighbouring iterations */
  PM_LOOP_IRREDUCIBLE = 8,
  PM_LOOP_PROFILED = 16, /* weights are measured */
  PM_LOOP_OFFLOADED = 32,
  PM_LOOP_DETACHED = 64,       /* its inner loops are nests of their own */
  PM_LOOP_IGNORED = 128,       /* a pragma silences it */
  PM_LOOP_ADJOINS = 256,       /* it follows the nest before it, with no effect in between */
  PM_LOOP_SEQUENTIAL = 512,    /* its directive does not say that its iterations are independent */
  PM_LOOP_ONE_THREAD = 1024,   /* it is offloaded, but no directive may spread it over threads */
  PM_LOOP_CONCURRENT = 2048,   /* Fortran's DO CONCURRENT */
  PM_LOOP_HIDES_RESULT = 4096, /* GCC has taken the value of a lastprivate variable out of it */
  PM_LOOP_RECURS = 8192,       /* each time it comes round stands for a call of its function */
  PM_LOOP_DYNAMIC = 16384,     /* the threads ask for one chunk after another */
  PM_LOOP_GUIDED = 32768,      /* and those shrink as they go */
  /* Bits 27 to 30 are pm_loop_way (gpu/offload/kernels.h), and are never stored. */
};

/* Why GCC's vectoriser has left a loop scalar (refusals.h).  It is all zero if GCC did not say. */
typedef struct pm_refusal {
  const char *words;     /* its own, without its temporaries: "control flow in loop" */
  const char *operation; /* of the statement that it blames: "/", "(double)", or a callee */
  uint32_t line;         /* of that statement, or 0 */
  bool cold;             /* it did not look, since it optimises the loop for size */
} pm_refusal;

typedef struct pm_loop {
  pm_place place;
  uint32_t depth;    /* 0 for the outermost loop */
  pm_ref first, end; /* its nodes, inner loops included */
  PM_ARRAY(pm_flops) flops;
  PM_ARRAY(pm_version) versions;
  pm_ref guard;          /* in the enclosing loop */
  uint32_t flags;        /* pm_loop_flag */
  uint32_t transforms;   /* pm_transform */
  double profile_passes; /* measured passes through its first node per entry, or NaN */
  uint32_t runs_as;      /* after interchange, 1 + the loop whose iterations run in this position */
  uint32_t jam;          /* iterations of this loop that are interleaved in its inner loop, or 0 */
  const char *directive; /* such as "omp parallel for collapse(2)" */
  uint32_t remainder_step; /* iterations in the widest remainder that was unrolled away, or 0 */
  pm_strings counters;     /* the variables of an OpenACC directive's loops, outermost first */
  uint32_t chunk;          /* iterations, as its schedule has them; 0 if it has none */
  pm_refusal refusal;
} pm_loop;

#define PM_UNKNOWN_CHUNK UINT32_MAX

/* A clause that moves data to or from an accelerator. */
typedef struct pm_mapping {
  const char *kind; /* "to", "from", "tofrom" or "alloc" */
  const char *array;
  const char *bytes; /* an expression in the source's sizes, such as "(n*4)"; NULL if unknown */
  bool resident;     /* it belongs to a data region around the loop, or enters or leaves one */
  bool update;       /* it moves the data even if that is on the device */
  uint32_t line;     /* of its directive, where a call to the runtime now stands */
} pm_mapping;

/* A value that the function goes on with after a nest. */
typedef struct pm_result {
  const char *name;  /* NULL if the source gives it none */
  uint32_t variable; /* results with one number follow each other, and differ in their exits */
  pm_ref exit;       /* it is the variable's value if the nest is left here; 0 for anywhere */
  pm_ref value;
} pm_result;

/* An element of a PM_NODE_KNOWN object on entry to a nest.  Those that are not listed are zero. */
typedef struct pm_content {
  pm_ref object;
  uint32_t element;
  pm_ref value;
} pm_content;

typedef struct pm_nest {
  PM_ARRAY(pm_loop) loops; /* each loop before its inner loops */
  PM_ARRAY(pm_node) nodes;
  const char *skipped; /* why the nest has no nodes */
  PM_ARRAY(pm_mapping) mappings;
  bool fortran;       /* it is written in Fortran */
  double setup_insns; /* that it runs outside its machine loops */
  /* Of the directive that took it out of its function, where a call to the runtime now stands. */
  uint32_t launch_line;
  /* It has its results, and its symbols their editions and sources.  Format 1 has none of these. */
  bool surveyed;
  PM_ARRAY(pm_result) results;
  PM_ARRAY(pm_content) contents;
  pm_ref entered; /* a loop that tests last is skipped unless this holds; or 0 */
} pm_nest;

typedef struct pm_function {
  PM_ARRAY(pm_nest) nests;
  PM_ARRAY(pm_form) forms;
  /* A numeric function without loops has these instead of nests: its name in a call, and its code.
   */
  const char *name;
  pm_version body;
  pm_code_options options; /* of a function with nests */
} pm_function;

/* Returns the position of the loop around LOOP, or -1. */
int pm_loop_parent(const pm_nest *nest, uint32_t loop);
/* Returns the position of the innermost loop around the node REF; 0 if there is none. */
uint32_t pm_innermost_loop(const pm_nest *nest, pm_ref ref);
/* Returns the position after the last loop inside LOOP. */
uint32_t pm_loop_subtree_end(const pm_nest *nest, uint32_t loop);

/* Converts between a floating-point constant and pm_node.value. */
int64_t pm_pack_real(double real);
double pm_unpack_real(int64_t value);

/* Whether NODE is one integer, truth value or pointer. */
bool pm_integral_p(const pm_node *node);

static inline bool pm_access_node_p(const pm_node *node) {
  return node->op == PM_OP_LOAD || node->op == PM_OP_STORE;
}

/* Checks every index and range that the models rely on. */
bool pm_function_check(const pm_function *function, pm_error *error);

#endif
