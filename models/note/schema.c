/* The fields of the stored predictions and notes.  Their order is the format: only append. */
#include "note/fields.h"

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
const pm_schema pm_verdict_schema =
    SCHEMA(STRING(gpu), STRING(reason), UINT(flags), NUMBER(kernel_seconds, NAN),
           NUMBER(transfer_seconds, NAN), NUMBER(cpu_seconds, NAN), UINT(cpu_cores), STRING(bound),
           NUMBER(steps, 0), NUMBER(break_even_steps, NAN), STRING(conditions), LIST(block, UINT),
           LIST(cells, UINT), UINT(depth), STRING(stencil), STRING(ghost),
           RECORDS(storage, storage_choice), STRING(uncoalesced), NUMBER(sectors, 0),
           NUMBER(ideal_sectors, 0), UINT(promotion_line), NUMBER(promoting_literal, 0),
           NUMBER(repeated_seconds, 0), STRING(parallelism), UINT(provenance));
#undef TYPE

#define TYPE pm_prediction
const pm_schema pm_prediction_schema = SCHEMA(
    RECORD(place, pm_place_schema), UINT(depth), UINT(assumptions), UINT(bound), UINT(confidence),
    NUMBER(cycles, NAN), NUMBER(range[0], NAN), NUMBER(range[1], NAN), NUMBER(trip_count, NAN),
    NUMBER(iterations_per_pass, 1), NUMBER(nest_seconds, NAN), NUMBER(flops, 0),
    NUMBER(executed_flops, 0), NUMBER(t_ol, NAN), NUMBER(t_nol, NAN), NUMBER(saturation_cores, NAN),
    RECORDS(links, link), LIST(by_level, NUMBER), LIST(roofs, NUMBER), LIST(penalties, NUMBER),
    RECORDS(sizes, size), RECORDS(accesses, stream), RECORDS(thresholds, threshold),
    UINT(transforms), BOOL(outer), BOOL(warns), STRING(scaled), NUMBER(memory_above, 0),
    UINT(status), STRING(reason), UINT(cores), STRING(library), STRING(directive),
    UINT(refinements), NUMBER(saturated_cycles, 0), UINT(saturated_bound), UINT(ranks),
    RECORDS(offload, pm_verdict_schema), NUMBER(rough_seconds, 0), BOOL(strided), BOOL(around_tiny),
    UINT(provenance));
#undef TYPE

/* Notes */

#define TYPE pm_size_input
static const pm_schema size_input =
    SCHEMA(STRING(symbol), STRING(function), NUMBER(value, 0), STRING(text), LIST(values, NUMBER),
           LIST(weights, NUMBER), UINT(line));
#undef TYPE

#define TYPE pm_inputs
static const pm_schema inputs =
    SCHEMA(RECORDS(sizes, size_input), UINT(cores), UINT(traffic), UINT(start), UINT(placement),
           UINT(ranks), UINT(no_advice), UINT(smt), BOOL(start_given), UINT(bind));
#undef TYPE

#define TYPE pm_unit
const pm_schema pm_unit_schema =
    SCHEMA(INT(id), STRING(plugin_version), STRING(compiler), STRING(flags), STRING(isa),
           STRING(source), STRING(machine), INT(machine_hash), RECORD(inputs, inputs), STRING(gpu),
           INT(gpu_hash), BOOL(brief), INT(object), BOOL(from_runs));
#undef TYPE

#define TYPE pm_stored_machine
const pm_schema pm_stored_machine_schema = SCHEMA(INT(hash), STRING(yaml));
#undef TYPE

#define TYPE pm_holder
static const pm_schema holder = SCHEMA(UINT(loops), UINT(tag), BOOL(part));
#undef TYPE

#define TYPE pm_record
const pm_schema pm_record_schema =
    SCHEMA(INT(unit), STRING(symbol), BOOL(local), RECORDS(predictions, pm_prediction_schema),
           RECORD(facts, pm_function_schema), RECORDS(holders, holder), BYTES(skeleton),
           UINT(outside_insns));
#undef TYPE

#define TYPE pm_packed_variables
const pm_schema pm_packed_variables_schema = SCHEMA(INT(unit), BYTES(variables));
#undef TYPE

#define TYPE pm_pragma
const pm_schema pm_pragma_schema =
    SCHEMA(STRING(size), STRING(function), STRING(file), STRING(main_file), UINT(line));
#undef TYPE
