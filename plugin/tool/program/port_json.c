/* The JSON of a plan, which doc/json.md describes. */
#include "tool/program/port.h"

#include "tool/loops/totals.h"

#include <math.h>

static void put_site(pm_arena *arena, pm_json *item, const pm_site_of_code *site) {
  pm_put_string(item, "file", site->file);
  pm_put_number(item, "line", site->line ? site->line : NAN);
  pm_put_function(arena, item, "function", site->function);
}

static pm_json *put_piece(pm_arena *arena, pm_json *list, const pm_piece *piece) {
  pm_json *item = pm_put_object(list, NULL);
  put_site(arena, item, &piece->place);
  pm_put_number(item, "entries", piece->entries);
  pm_put_number(item, "cpu_seconds", piece->cpu_seconds);
  pm_put_number(item, "kernel_seconds", piece->kernel_seconds);
  return item;
}

static void put_pieces(pm_arena *arena, pm_json *parent, const pm_port *port) {
  pm_json *list = pm_put_list(parent, "offloaded");
  PM_EACH(piece, port->moved) {
    pm_json *item = put_piece(arena, list, piece);
    pm_put_string(item, "kind", pm_piece_names[piece->kind]);
    pm_put_number(item, "results", piece->results);
    pm_put_number(item, "program_seconds", piece->program_seconds);
    pm_put_number(item, "gain", port->cpu_seconds / piece->program_seconds);
    pm_put_string(item, "text", pm_piece_text(arena, piece));
    pm_put_string(item, "reason", piece->reason);
    pm_put_string(item, "bound", piece->verdict ? piece->verdict->bound : NULL);
    pm_put_string(item, "conditions", piece->verdict ? piece->verdict->conditions : NULL);
    pm_put_plan(item, piece->verdict);
  }
  list = pm_put_list(parent, "staying");
  PM_EACH(piece, port->staying)
    pm_put_string(put_piece(arena, list, piece), "reason", piece->reason);
}

static void put_transfers(pm_arena *arena, pm_json *parent, const pm_port *port, bool in_loop) {
  pm_json *list = pm_put_list(parent, "transfers");
  PM_EACH(transfer, port->transfers) {
    if (transfer->in_loop != in_loop)
      continue;
    pm_json *item = pm_put_object(list, NULL);
    pm_put_string(item, "array", transfer->array);
    pm_put_string(item, "direction", transfer->to_device ? "to_device" : "to_host");
    put_site(arena, item, &transfer->place);
    pm_put_number(item, "bytes", transfer->bytes);
    pm_put_number(item, "times", transfer->times);
    pm_put_number(item, "seconds", transfer->seconds);
    pm_put_number(item, "needless_times", transfer->needless);
    pm_put_string(item, "reason", pm_transfer_cause(arena, port, transfer));
  }
}

static void put_region(pm_arena *arena, pm_json *parent, const pm_port *port) {
  pm_json *region = pm_put_object_if(parent, "data_region", port->moved.count);
  if (!region)
    return;
  put_site(arena, region, &port->region);
  pm_put_number(region, "last_line", port->region_end ? port->region_end : NAN);
  pm_json *list = pm_put_list(region, "arrays");
  PM_EACH(array, port->arrays) {
    pm_json *item = pm_put_object(list, NULL);
    pm_put_string(item, "array", array->name);
    pm_put_string(item, "direction", pm_direction_of(array));
    pm_put_number(item, "count", array->count);
    pm_put_number(item, "bytes", array->bytes);
  }
  put_transfers(arena, region, port, false);
}

void pm_put_port(pm_arena *arena, pm_json *parent, const pm_program_time *time,
                 const pm_port *port) {
  pm_json *own = pm_put_object_if(parent, "offload", port != NULL);
  if (!port)
    return;
  pm_put_string(own, "gpu", port->gpu->name);
  pm_put_string(own, "gpu_provenance", pm_provenance_name(pm_gpu_provenance(port->gpu)));
  pm_put_bool(own, "as_written", port->as_written);
  pm_put_number(own, "seconds", isnan(time->seconds) ? NAN : port->seconds);
  pm_put_number(own, "assumed_seconds", port->seconds);
  pm_put_number(own, "kernel_seconds", port->kernel_seconds);
  pm_put_number(own, "transfer_seconds", port->transfer_seconds);
  pm_put_number(own, "host_seconds", port->host_seconds);
  pm_put_number(own, "needless_seconds", port->needless_seconds);
  pm_put_number(own, "cpu_cores", port->cores);
  pm_put_number(own, "cpu_seconds", port->cpu_seconds);
  pm_put_number(own, "socket_seconds", port->socket_seconds);
  pm_put_number(own, "speedup", port->socket_seconds / port->seconds);
  pm_put_number(own, "device_bytes", port->device_bytes);
  pm_put_strings(own, "caveats", pm_port_caveats(arena, port, UINT32_MAX));
  put_pieces(arena, own, port);
  put_region(arena, own, port);
  put_transfers(arena, own, port, true);
}
