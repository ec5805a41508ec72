/* The fields of the stored facts.  Their order is the format: only append. */
#include "note/fields.h"

#define TYPE pm_frame
static const pm_schema frame = SCHEMA(STRING(function), STRING(file), UINT(line), STRING(module));
#undef TYPE

#define TYPE pm_place
const pm_schema pm_place_schema = SCHEMA(STRING(file), UINT(line), UINT(column), STRING(function),
                                         RECORDS(inlined_into, frame), STRING(module));
#undef TYPE

#define TYPE pm_node
static const pm_schema node =
    SCHEMA(ENUM(op, pm_op_names), UINT(type), UINT(a), UINT(b), UINT(c), UINT(guard), INT(value),
           STRING(name), UINT(line), NAMED("cell", memvar, UINT), UINT(flags), UINT(lanes),
           NUMBER(weight, 0), NAMED("variant", edition, UINT), UINT(statement));
#undef TYPE

#define TYPE pm_form
static const pm_schema form = SCHEMA(STRING(text), ENUM(kind, pm_class_names), UINT(load_bytes),
                                     UINT(store_bytes), UINT(flops), STRING(callee));
#undef TYPE

#define TYPE pm_insn
static const pm_schema insn =
    SCHEMA(UINT(form), LIST(edges, UINT), NUMBER(weight, 1), UINT(guard), UINT(addend));
#undef TYPE

#define TYPE pm_version
static const pm_schema version =
    SCHEMA(UINT(iterations_per_pass), RECORDS(insns, insn), NUMBER(frequency, 0), UINT(transforms),
           UINT(part), STRING(library), UINT(lanes), UINT(remainder_insns));
#undef TYPE

#define TYPE pm_flops
static const pm_schema flops = SCHEMA(ENUM(kind, pm_flop_names), UINT(bytes), NUMBER(count, 0));
#undef TYPE

#define TYPE pm_refusal
static const pm_schema refusal = SCHEMA(STRING(words), STRING(operation), UINT(line), BOOL(cold));
#undef TYPE

#define TYPE pm_loop
static const pm_schema loop = SCHEMA(
    RECORD(place, pm_place_schema), UINT(depth), UINT(first), UINT(end), RECORDS(flops, flops),
    RECORDS(versions, version), UINT(guard), UINT(flags), UINT(transforms),
    NUMBER(profile_passes, NAN), UINT(runs_as), UINT(jam), STRING(directive), UINT(remainder_step),
    LIST(counters, STRING), UINT(chunk), RECORD(refusal, refusal));
#undef TYPE

#define TYPE pm_mapping
static const pm_schema mapping =
    SCHEMA(STRING(kind), STRING(array), STRING(bytes), BOOL(resident), BOOL(update), UINT(line));
#undef TYPE

#define TYPE pm_result
static const pm_schema result = SCHEMA(STRING(name), UINT(variable), UINT(exit), UINT(value));
#undef TYPE

#define TYPE pm_content
static const pm_schema content = SCHEMA(UINT(object), UINT(element), UINT(value));
#undef TYPE

#define TYPE pm_nest
static const pm_schema nest =
    SCHEMA(RECORDS(loops, loop), RECORDS(nodes, node), STRING(skipped), RECORDS(mappings, mapping),
           NAMED("ignores_case", fortran, BOOL), NUMBER(setup_insns, 0), UINT(launch_line),
           BOOL(surveyed), RECORDS(results, result), RECORDS(contents, content), UINT(entered));
#undef TYPE

#define TYPE pm_code_options
static const pm_schema options =
    SCHEMA(UINT(gcc), BOOL(optimises), UINT(vectoriser), UINT(overlap_checks), BOOL(reorders),
           BOOL(contracts), BOOL(sets_errno), UINT(avx_bytes), STRING(march), STRING(tune),
           BOOL(ignores_traps), BOOL(finite), BOOL(fast_math), BOOL(simd), BOOL(peels),
           BOOL(unswitches), UINT(x86_level));
#undef TYPE

#define TYPE pm_function
const pm_schema pm_function_schema =
    SCHEMA(RECORDS(nests, nest), RECORDS(forms, form), STRING(name), RECORD(body, version),
           RECORD(options, options));
#undef TYPE
