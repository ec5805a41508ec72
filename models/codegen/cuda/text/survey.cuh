// GROUP is the same for the pointers that the loop itself may take for each other.
#define READS_BYTES(group, base, start, bytes) memory.note(group, base, start, bytes, false)
#define WRITES_BYTES(group, base, start, bytes) memory.note(group, base, start, bytes, true)
#define READS(group, base, place) READS_BYTES(group, base, &(place), sizeof(place))
#define WRITES(group, base, place) WRITES_BYTES(group, base, &(place), sizeof(place))
#define READS_POINTER(group, base, place) memory.note_pointer(group, base, &(place))
#define RESERVES(base, place) memory.reserve(base, &(place), sizeof(place))
// A run on resident arrays does not look at data to see whether an access happens.
#define PERHAPS(...)                                                                               \
  {                                                                                                \
    memory.doubt = __LINE__;                                                                       \
    __VA_ARGS__ memory.doubt = 0;                                                                  \
  }

// What the surveys have found, by the pointers on the host that the accesses are offsets from.
class surveyed_memory {
protected:
  struct variable {
    byte_range host;
    bool written;
  };
  struct array {
    byte_range used, sure, written, reserved;
    std::map<int, byte_range> doubtful; // by access
    int group = 0, table_group = 0;
    bool has_two_names = false, has_numbers = false, is_vague = false;
    bool moves = false;       // else it is only some variables
    bool is_described = true; // ACCESSES has them all
    std::vector<variable> variables;
    std::set<uintptr_t> pointers; // the entries of a table of rows
    array_accesses accesses;
    // Its place on the device.
    byte_range room;
    char *copies[2] = {nullptr, nullptr};
    const resident_arrays::created *home = nullptr;
    std::vector<std::pair<long long, long long>> gaps; // that the device has no values for
    char *at(int copy, uintptr_t host) const {
      return (char *)((uintptr_t)copies[copies[copy] ? copy : 0] + (host - room.low));
    }
  };
  std::map<uintptr_t, array> arrays;
  std::vector<const array *> tables; // each after the one that leads to it

  // A test of data may keep the program from an address that it could not read.
  uintptr_t readable_page = 1;
  bool is_readable(const void *place) {
    const uintptr_t page = (uintptr_t)place & ~(uintptr_t)4095;
    char byte;
    const iovec to = {&byte, 1}, from = {(void *)place, 1};
    if (page != readable_page && process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 &&
        errno == EFAULT)
      return false;
    readable_page = page;
    return true;
  }
  void refuse_unreadable() {
    for (auto &entry : arrays) {
      const byte_range &used = entry.second.used;
      require_that(!used.bytes() || (is_readable((const void *)used.low) &&
                                     is_readable((const void *)(used.high - 1))));
    }
  }
  void refuse_overlaps() const {
    std::multimap<uintptr_t, const array *> in_order;
    for (auto &entry : arrays)
      if (entry.second.used.bytes())
        in_order.emplace(entry.second.used.low, &entry.second);
    uintptr_t used_end = 0, written_end = 0;
    for (auto &entry : in_order) {
      const array &a = *entry.second;
      const bool written = a.written.bytes() != 0;
      require_that(a.used.low >= (written ? used_end : written_end));
      require_that(!written || !a.has_two_names);
      used_end = greater_of(used_end, a.used.high);
      written_end = written ? a.used.high : written_end;
    }
    std::set<uintptr_t> rows; // that are written, or lead to others
    for (auto &entry : arrays)
      for (uintptr_t slot : entry.second.pointers) {
        auto row = arrays.find(*(const uintptr_t *)slot);
        if (row != arrays.end() && (row->second.written.bytes() || !row->second.pointers.empty()))
          require_that(rows.insert(row->first).second);
      }
  }

private:
  enum { RECENT = 64, LOOPS = 1 << 16 };
  enum { FIRST_SUSPECT_ITERATION = 1 << 16, MOST_DOUBTFUL_ITERATIONS = 1 << 30 };
  struct recent_array { // of a group, if it moves
    const void *base;
    int group;
    array *found;
  } recent[RECENT] = {};
  std::set<int> variable_groups, described_groups;
  std::map<int, cell_box> boxes;
  int loops = 0; // that have been surveyed

  array &array_at(int group, const void *base) {
    array &a = arrays[(uintptr_t)base];
    a.has_two_names |= a.group && a.group != group;
    a.group = group;
    a.is_described &= described_groups.count(group) != 0;
    a.moves |= !variable_groups.count(group);
    return a;
  }
  void add(array &a, byte_range range, bool writes) {
    a.used.add(range);
    (doubt ? a.doubtful[doubt] : a.sure).add(range);
    if (writes)
      a.written.add(range);
  }
  __attribute__((noinline)) void note_anew(int group, const void *base, byte_range range,
                                           bool writes) {
    if (!base && doubt)
      return;
    array &a = array_at(group, base);
    a.has_numbers = true;
    add(a, range, writes);
    if (!variable_groups.count(group))
      recent[group % RECENT] = {base, group, &a};
    else if (!has_variable(a, range, writes))
      a.variables.push_back({range, writes});
  }
  static bool has_variable(const array &a, byte_range range, bool writes) {
    for (const variable &known : a.variables)
      if (known.host.holds(range) && (known.written || !writes))
        return true;
    return false;
  }
  static byte_range range_of(const void *base, const bounds &offset, const bounds &bytes) {
    const double start = (double)(uintptr_t)base, end = offset.high + bytes.high;
    byte_range range;
    range.low = start + offset.low < 1 ? 0 : (uintptr_t)base + (uintptr_t)llround(offset.low);
    range.high = end == HUGE_VAL   ? UINTPTR_MAX
                 : start + end < 1 ? 0
                                   : (uintptr_t)base + (uintptr_t)llround(end);
    return range;
  }

public:
  int doubt = 0; // tells the present access from others, if it only perhaps happens

  // These come first.  The accesses of the former groups stay in place, and `describe` will get all
  // those of the latter.
  void take_as_variables(std::initializer_list<int> groups) {
    variable_groups = groups;
  }
  void take_as_described(std::initializer_list<int> groups) {
    described_groups = groups;
  }
  void note(int group, const void *base, const void *start, size_t bytes, bool writes) {
    const recent_array &last = recent[group % RECENT];
    const byte_range range((uintptr_t)start, bytes);
    if (!bytes)
      return;
    if (last.base != base || last.group != group)
      return note_anew(group, base, range, writes);
    array &a = *last.found;
    if (range.low < a.sure.low || range.high > a.sure.high ||
        (writes && (range.low < a.written.low || range.high > a.written.high)))
      add(a, range, writes);
  }
  // Notes an access whose offset is not worked out.
  void note_within(int group, const void *base, bool writes, const bounds &offset,
                   const bounds &bytes) {
    const byte_range range = range_of(base, offset, bytes);
    note(group, base, (const void *)range.low, range.bytes(), writes);
    if (base && range.bytes())
      arrays[(uintptr_t)base].is_vague = true;
  }
  // Reads an entry that the loops only perhaps do.
  template <class Row> Row row_at(const Row *slot) {
    return is_readable(slot) ? *slot : nullptr;
  }
  // Ends an iteration of a loop that the program only perhaps enters.
  void refuse_endless(long long iteration) {
    if (iteration < FIRST_SUSPECT_ITERATION || (iteration & (iteration - 1)))
      return;
    refuse_unreadable();
    require_that(iteration < MOST_DOUBTFUL_ITERATIONS);
  }
  void note_pointer(int group, const void *base, const void *slot) {
    if (doubt && !is_readable(slot))
      return;
    array &table = array_at(group, base);
    add(table, byte_range((uintptr_t)slot, sizeof(void *)), false);
    if (table.pointers.empty())
      tables.push_back(&table);
    table.pointers.insert((uintptr_t)slot);
    table.table_group = table.table_group ? table.table_group : loops * LOOPS + group;
  }
  // Whether no such access could add to what is known.
  bool knows(int group, const void *base, bool writes, const bounds &offset, const bounds &bytes,
             bool sure = true) const {
    auto found = arrays.find((uintptr_t)base);
    if (found == arrays.end() || !found->second.has_numbers ||
        (found->second.group != group && !(found->second.has_two_names && found->second.moves)))
      return false;
    const array &a = found->second;
    const byte_range range = range_of(base, offset, bytes);
    if (variable_groups.count(group))
      return has_variable(a, range, writes);
    return (sure ? a.sure : a.used).holds(range) && (!writes || a.written.holds(range));
  }
  // Makes room for cells that a tile copies, but that nothing computes with.
  void reserve(const void *base, const void *start, size_t bytes) {
    arrays[(uintptr_t)base].reserved.add(byte_range((uintptr_t)start, bytes));
  }
  void note_cell(int grid, long long x, long long y = 0, long long z = 0) {
    boxes[grid] = box_around(boxes[grid], {{x, y, z}, {x + 1, y + 1, z + 1}});
  }
  bool knows_cell(int grid, const bounds &x, const bounds &y = 0, const bounds &z = 0) {
    const cell_box &box = boxes[grid];
    return lies_within(box.low.x, box.high.x - 1, x) && lies_within(box.low.y, box.high.y - 1, y) &&
           lies_within(box.low.z, box.high.z - 1, z);
  }
  cell_box cells(int grid) {
    return boxes[grid];
  }
  // Adds an access of BYTES, or anywhere for 0.  It FILLS if it stores in every iteration.
  void describe(const void *base, bool writes, bool fills, long long offset, long long bytes,
                std::vector<access_level> levels) {
    auto found = arrays.find((uintptr_t)base);
    for (access_level &level : levels) {
      if (level.trips < 1)
        return;
      level.loop += loops * LOOPS;
    }
    const byte_box box = {(long long)(uintptr_t)base + offset, bytes, levels};
    if (found != arrays.end() && fills)
      found->second.accesses.add_fill(box);
    else if (found != arrays.end())
      found->second.accesses.add(box, writes);
  }
  bool is_used() const {
    return !arrays.empty();
  }
  void next_loop() {
    for (auto &entry : arrays)
      entry.second.group = 0;
    memset(recent, 0, sizeof recent);
    variable_groups.clear();
    described_groups.clear();
    loops++;
  }
};
