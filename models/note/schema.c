/* The fields of every stored record.  Their order is the format: only append. */
#include "note/note.h"

#include <math.h>

#define FIELD(type, member, kind_, ...)                                                            \
  { .name = #member, .offset = offsetof(type, member), .kind = PM_FIELD_##kind_, __VA_ARGS__ }
#define BOOL(member) FIELD(TYPE, member, BOOL, .list = false)
#define UINT(member) FIELD(TYPE, member, UINT, .list = false)
#define ENUM(member, names_)                                                                       \
  FIELD(TYPE, member, UINT, .names = (names_), .name_count = PM_COUNT_OF(names_))
#define INT(member) FIELD(TYPE, member, INT, .list = false)
#define STRING(member) FIELD(TYPE, member, STRING, .list = false)
#define NUMBER(member, absent_) FIELD(TYPE, member, NUMBER, .absent = (absent_))
#define RECORD(member, schema_) FIELD(TYPE, member, RECORD, .schema = &(schema_))
#define LIST(member, kind) FIELD(TYPE, member, kind, .list = true)
#define RECORDS(member, schema_) FIELD(TYPE, member, RECORD, .list = true, .schema = &(schema_))
#define SCHEMA(...)                                                                                \
  {                                                                                                \
    sizeof(TYPE), (const pm_field[]) {                                                             \
      __VA_ARGS__, {                                                                               \
        0                                                                                          \
      }                                                                                            \
    }                                                                                              \
  }

/* Facts */

#define TYPE pm_frame
static const pm_schema frame = SCHEMA(STRING(function), STRING(file), UINT(line));
#undef TYPE

#define TYPE pm_place
static const pm_schema place =
    SCHEMA(STRING(file), UINT(line), UINT(column), STRING(function), RECORDS(inlined_into, frame));
#undef TYPE

#define TYPE pm_node
static const pm_schema node =
    SCHEMA(ENUM(op, pm_op_names), UINT(type), UINT(a), UINT(b), UINT(c), UINT(guard), INT(value),
           STRING(name), UINT(line), UINT(cell), UINT(flags), UINT(lanes), NUMBER(weight, 0));
#undef TYPE

#define TYPE pm_form
static const pm_schema form = SCHEMA(STRING(text), ENUM(kind, pm_class_names), UINT(load_bytes),
                                     UINT(store_bytes), UINT(flops), STRING(callee));
#undef TYPE

#define TYPE pm_insn
static const pm_schema insn = SCHEMA(UINT(form), LIST(edges, UINT), NUMBER(weight, 1), UINT(guard));
#undef TYPE

#define TYPE pm_version
static const pm_schema version =
    SCHEMA(UINT(iterations_per_pass), RECORDS(insns, insn), NUMBER(frequency, 0), UINT(transforms),
           UINT(part), STRING(library), UINT(lanes), UINT(remainder_insns));
#undef TYPE

#define TYPE pm_flops
static const pm_schema flops = SCHEMA(ENUM(kind, pm_flop_names), UINT(bytes), NUMBER(count, 0));
#undef TYPE

#define TYPE pm_loop
static const pm_schema loop =
    SCHEMA(RECORD(place, place), UINT(depth), UINT(first), UINT(end), RECORDS(flops, flops),
           RECORDS(versions, version), UINT(guard), UINT(flags), UINT(transforms),
           NUMBER(profile_passes, NAN), UINT(runs_as), UINT(jam), STRING(directive),
           UINT(remainder_step), LIST(counters, STRING));
#undef TYPE

#define TYPE pm_mapping
static const pm_schema mapping =
    SCHEMA(STRING(kind), STRING(array), STRING(bytes), BOOL(resident), BOOL(update), UINT(line));
#undef TYPE

#define TYPE pm_nest
static const pm_schema nest =
    SCHEMA(RECORDS(loops, loop), RECORDS(nodes, node), STRING(skipped), RECORDS(mappings, mapping),
           BOOL(ignores_case), NUMBER(setup_insns, 0), UINT(launch_line));
#undef TYPE

#define TYPE pm_function
const pm_schema pm_function_schema =
    SCHEMA(RECORDS(nests, nest), RECORDS(forms, form), STRING(name), RECORD(body, version));
#undef TYPE

/* Predictions */

#define TYPE pm_size
static const pm_schema size = SCHEMA(STRING(name), NUMBER(value, 0), UINT(origin));
#undef TYPE

#define TYPE pm_stream
static const pm_schema stream = SCHEMA(STRING(array), UINT(element_bytes), NUMBER(stride_bytes, 0),
                                       BOOL(write), STRING(stride));
#undef TYPE

#define TYPE pm_threshold
static const pm_schema threshold =
    SCHEMA(STRING(symbol), STRING(footprint), LIST(holds_up_to, NUMBER), BOOL(whole));
#undef TYPE

#define TYPE pm_link
static const pm_schema link =
    SCHEMA(NUMBER(load_bytes, 0), NUMBER(store_bytes, 0), NUMBER(cycles, 0));
#undef TYPE

#define TYPE pm_storage_choice
static const pm_schema storage_choice = SCHEMA(STRING(array), STRING(strategy));
#undef TYPE

#define TYPE pm_offload_verdict
static const pm_schema verdict =
    SCHEMA(STRING(gpu), STRING(reason), UINT(flags), NUMBER(kernel_seconds, NAN),
           NUMBER(transfer_seconds, NAN), NUMBER(cpu_seconds, NAN), UINT(cpu_cores), STRING(bound),
           NUMBER(steps, 0), NUMBER(break_even_steps, NAN), STRING(conditions), LIST(block, UINT),
           LIST(cells, UINT), UINT(depth), STRING(stencil), STRING(ghost),
           RECORDS(storage, storage_choice), STRING(uncoalesced), NUMBER(sectors, 0),
           NUMBER(ideal_sectors, 0), UINT(promotion_line), NUMBER(promoting_literal, 0),
           NUMBER(repeated_seconds, 0), STRING(parallelism));
#undef TYPE

#define TYPE pm_prediction
const pm_schema pm_prediction_schema = SCHEMA(
    RECORD(place, place), UINT(depth), UINT(assumptions), UINT(bound), UINT(confidence),
    NUMBER(cycles, NAN), NUMBER(range[0], NAN), NUMBER(range[1], NAN), NUMBER(trip_count, NAN),
    NUMBER(iterations_per_pass, 1), NUMBER(nest_seconds, NAN), NUMBER(flops, 0),
    NUMBER(executed_flops, 0), NUMBER(t_ol, NAN), NUMBER(t_nol, NAN), NUMBER(saturation_cores, NAN),
    RECORDS(links, link), LIST(by_level, NUMBER), LIST(roofs, NUMBER), LIST(penalties, NUMBER),
    RECORDS(sizes, size), RECORDS(accesses, stream), RECORDS(thresholds, threshold),
    UINT(transforms), BOOL(outer), BOOL(warns), STRING(scaled), NUMBER(memory_above, 0),
    UINT(status), STRING(reason), UINT(cores), STRING(library), STRING(directive),
    UINT(refinements), NUMBER(saturated_cycles, 0), UINT(saturated_bound), UINT(ranks),
    RECORDS(offload, verdict));
#undef TYPE

/* Notes */

#define TYPE pm_size_input
static const pm_schema size_input =
    SCHEMA(STRING(symbol), STRING(function), NUMBER(value, 0), STRING(text), LIST(values, NUMBER),
           LIST(weights, NUMBER), UINT(line));
#undef TYPE

#define TYPE pm_inputs
static const pm_schema inputs = SCHEMA(RECORDS(sizes, size_input), UINT(cores), UINT(traffic),
                                       UINT(start), UINT(placement), UINT(ranks), UINT(no_advice));
#undef TYPE

#define TYPE pm_unit
const pm_schema pm_unit_schema = SCHEMA(
    INT(id), STRING(plugin_version), STRING(compiler), STRING(flags), STRING(isa), STRING(source),
    STRING(machine), INT(machine_hash), RECORD(inputs, inputs), STRING(gpu), INT(gpu_hash));
#undef TYPE

#define TYPE pm_stored_machine
const pm_schema pm_stored_machine_schema = SCHEMA(INT(hash), STRING(yaml));
#undef TYPE

#define TYPE pm_record
const pm_schema pm_record_schema =
    SCHEMA(INT(unit), STRING(symbol), BOOL(local), RECORDS(predictions, pm_prediction_schema),
           RECORD(facts, pm_function_schema));
#undef TYPE
