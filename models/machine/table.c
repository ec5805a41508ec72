#include "machine/table.h"

#include "base/arrays.h"
#include "base/number.h"
#include "machine/document.h"
#include "machine/extensions.h"

const pm_cost *pm_table_find(const pm_table *table, const char *form) {
  uint64_t hash = pm_hash_string(form);
  for (uint32_t low = 0, high = table->form_count; low < high;) {
    uint32_t middle = (low + high) / 2;
    if (table->form_hashes[middle] == hash)
      return &table->costs[table->form_costs[middle]];
    if (table->form_hashes[middle] < hash)
      low = middle + 1;
    else
      high = middle;
  }
  return NULL;
}

bool pm_table_lacks_p(const pm_table *table, const char *form) {
  return pm_form_needs_p(form, table->lacks);
}

typedef struct listed_form {
  uint64_t hash;
  uint16_t cost;
} listed_form;

typedef struct reader {
  pm_document document;
  pm_strings ports;
  PM_ARRAY(pm_cost) costs;
  PM_KEYED(listed_form) forms;
} reader;

/* Returns the list under KEY in MAPPING, or NULL with the error set. */
static const yaml_node_t *list_of(reader *r, const yaml_node_t *mapping, const char *key) {
  const yaml_node_t *node = pm_member(&r->document, mapping, key);
  if (node && node->type == YAML_SEQUENCE_NODE)
    return node;
  pm_expected(&r->document, node ? node : mapping, key, "a list");
  return NULL;
}

static bool read_text(reader *r, const char *key, const char **text) {
  const yaml_node_t *node = pm_member(&r->document, pm_document_root(&r->document), key);
  *text = pm_copy_string(r->document.arena, pm_scalar(node));
  return *text || pm_expected(&r->document, node, key, "text");
}

static bool read_amount(reader *r, const yaml_node_t *node, const char *key, float *amount) {
  double value = 0;
  const char *rest = pm_scalar(node) ? pm_scan_number(pm_scalar(node), &value) : NULL;
  *amount = (float)value;
  return (rest && !*rest && value >= 0) ||
         pm_expected(&r->document, node, key, "a number from 0 up");
}

/* Reads port names separated by spaces. */
static bool read_ports(reader *r, const yaml_node_t *node, const char *key, uint32_t *ports) {
  pm_strings names = pm_split(r->document.arena, pm_scalar(node));
  bool known = names.count > 0;
  *ports = 0;
  PM_EACH(name, names) {
    int port = pm_find_name(r->ports.at, r->ports.count, *name);
    known &= port >= 0;
    *ports |= known ? 1U << port : 0;
  }
  return known || pm_expected(&r->document, node, key, "names from the list of ports");
}

static bool read_cost(reader *r, const yaml_node_t *node) {
  pm_document *document = &r->document;
  pm_cost cost = {0};
  const yaml_node_t *ports = pm_member(document, node, "ports");
  const yaml_node_t *forms = list_of(r, node, "forms");
  if (!forms || !pm_check_mapping(document, ports, "ports") ||
      !read_amount(r, pm_member(document, node, "slots"), "slots", &cost.slots) ||
      !read_amount(r, pm_member(document, node, "latency"), "latency", &cost.latency))
    return false;
  pm_demand *demand = cost.demands;
  PM_EACH_PAIR(pair, ports) {
    if (demand == cost.demands + PM_MAX_DEMANDS - 1 || r->costs.count == UINT16_MAX)
      return pm_complain(document, ports, "ports", "too many entries");
    if (!read_ports(r, pm_document_node(document, pair->key), "ports", &demand->ports) ||
        !read_amount(r, pm_document_node(document, pair->value), "ports", &demand->cycles))
      return false;
    demand++;
  }
  PM_EACH_ITEM(item, forms) {
    const yaml_node_t *form = pm_document_node(document, *item);
    uint64_t hash = pm_scalar(form) ? pm_hash_string(pm_scalar(form)) : 0;
    if (!hash || PM_FIND(r->forms, hash))
      return pm_expected(document, form, "forms", "a form that is listed once");
    *PM_INSERT(document->arena, r->forms, hash) = (listed_form){hash, (uint16_t)r->costs.count};
  }
  *PM_PUSH(document->arena, r->costs) = cost;
  return true;
}

static int by_hash(const void *a, const void *b) {
  return PM_ORDER(((const listed_form *)a)->hash, ((const listed_form *)b)->hash);
}

static void index_forms(reader *r, pm_table *table) {
  uint64_t *hashes = PM_NEW(r->document.arena, uint64_t, r->forms.count);
  uint16_t *costs = PM_NEW(r->document.arena, uint16_t, r->forms.count);
  PM_SORT(r->forms, by_hash);
  for (uint32_t i = 0; i < r->forms.count; i++) {
    hashes[i] = r->forms.at[i].hash;
    costs[i] = r->forms.at[i].cost;
  }
  table->form_hashes = hashes;
  table->form_costs = costs;
  table->form_count = r->forms.count;
  table->costs = r->costs.at;
  table->cost_count = r->costs.count;
}

static bool read_typical(reader *r, pm_table *table) {
  const yaml_node_t *typical = pm_member(&r->document, pm_document_root(&r->document), "typical");
  for (int kind = 0; kind < PM_TYPICAL_COSTS; kind++) {
    const char *name = kind < PM_CLASS_COUNT     ? pm_class_names[kind]
                       : kind == PM_TYPICAL_LOAD ? "load"
                                                 : "store";
    const yaml_node_t *form = pm_member(&r->document, typical, name);
    const pm_cost *cost = pm_scalar(form) ? pm_table_find(table, pm_scalar(form)) : NULL;
    if (!cost)
      return pm_expected(&r->document, form, name, "a form of this table as the typical one");
    table->typical[kind] = (uint16_t)(cost - table->costs);
  }
  return true;
}

static bool read_lacks(reader *r, pm_table *table) {
  const yaml_node_t *names = list_of(r, pm_document_root(&r->document), "lacks");
  if (!names)
    return false;
  table->lacks = 0;
  PM_EACH_ITEM(item, names) {
    const yaml_node_t *name = pm_document_node(&r->document, *item);
    int extension = pm_find_name(pm_extension_names, PM_EXTENSIONS, pm_scalar(name));
    if (extension < 0)
      return pm_expected(&r->document, name, "lacks", "an extension such as avx512 or sve");
    table->lacks |= 1U << extension;
  }
  return true;
}

static bool read_table(reader *r, pm_table *table) {
  pm_document *document = &r->document;
  const yaml_node_t *root = pm_document_root(document);
  const yaml_node_t *ports = list_of(r, root, "ports");
  const yaml_node_t *costs = list_of(r, root, "costs");
  if (!pm_check_format(document, PM_TABLE_FORMAT) || !ports || !costs ||
      !read_text(r, "name", &table->name) || !read_text(r, "isa", &table->isa))
    return false;
  PM_EACH_ITEM(item, ports) {
    const char *name = pm_scalar(pm_document_node(document, *item));
    *PM_PUSH(document->arena, r->ports) = name ? name : "?";
  }
  if (r->ports.count > PM_MAX_PORTS)
    return pm_complain(document, ports, "ports", "too many entries");
  table->port_names = pm_join(document->arena, r->ports, " ");
  PM_EACH_ITEM(item, costs)
    if (!read_cost(r, pm_document_node(document, *item)))
      return false;
  index_forms(r, table);
  return read_ports(r, pm_member(document, root, "load_ports"), "load_ports", &table->load_ports) &&
         read_typical(r, table) && read_lacks(r, table);
}

bool pm_table_read(pm_arena *arena, const char *path, pm_table *table, pm_error *error) {
  reader r = {.document = {.arena = arena, .path = path, .error = error}};
  if (!pm_document_load(&r.document))
    return false;
  bool valid = read_table(&r, table);
  pm_document_close(&r.document);
  return valid;
}
