// Gives what the surveys have found a place on the device.  After `upload` all of it is a copy for
// one call; after `attach` the arrays are the resident ones.  TWICE asks for a second copy of what
// is written, for launches of several steps.
class device_memory : public surveyed_memory {
  // Arrays that share a block, and travel together: the rows of a table, all tables, variables.
  struct bundle {
    std::vector<array *> members;
    size_t bytes = 0;
    int copies = 1;
    char *start = nullptr;
    device_block block;
  };
  enum { TABLES = -1, VARIABLES = -2, ALONE = -3, MOST_VARIABLE_BYTES = 4096 };
  std::map<int, bundle> bundles;     // those of rows by the group of their table
  std::vector<const array *> loose;  // those that are only variables
  std::vector<const array *> away;   // resident ones that a run copies within the device
  std::vector<char> attached_tables; // as the host had them then
  int current = 0;                   // the copy that has the latest values

  // A pointer that leads to nothing that is used keeps its value.
  char *translated(uintptr_t host, int copy) const {
    auto found = arrays.find(host);
    return found == arrays.end() || !found->second.copies[0] ? (char *)host
                                                             : found->second.at(copy, host);
  }
  static bool is_variables(const array &a) {
    return !a.moves && a.pointers.empty() && !a.reserved.bytes() && !a.home;
  }
  void form_bundles(bool twice) {
    std::map<uintptr_t, int> groups; // of the table of each row
    for (auto &entry : arrays)
      for (uintptr_t slot : entry.second.pointers)
        groups.emplace(*(const uintptr_t *)slot, entry.second.table_group);
    int alone = ALONE;
    for (auto &entry : arrays) {
      array &a = entry.second;
      if (a.copies[0])
        continue;
      a.room = a.used;
      a.room.add(a.reserved);
      if (!a.room.bytes())
        continue;
      const bool small = is_variables(a) && a.room.bytes() <= MOST_VARIABLE_BYTES;
      const bool row = a.pointers.empty() && !is_variables(a) && groups.count(entry.first);
      a.room.low -= (a.room.low - entry.first) % (row ? 16 : 256); // it starts as a block would
      const int key = !a.pointers.empty() ? TABLES
                      : row               ? groups[entry.first]
                      : small             ? VARIABLES
                                          : alone--;
      require_that(!twice || key != TABLES || !a.written.bytes());
      bundle &own = bundles[key];
      own.members.push_back(&a);
      if (is_variables(a) || a.home)
        (a.home ? away : loose).push_back(&a);
      own.bytes = (own.bytes + 15) / 16 * 16 + a.room.bytes();
      own.copies = twice && (a.written.bytes() || key == TABLES) ? 2 : own.copies;
    }
  }
  static void place_members(bundle &own) {
    size_t offset = 0;
    for (array *a : own.members) {
      for (int copy = 0; copy < own.copies; copy++)
        a->copies[copy] = own.start + copy * (size_of(own) - own.bytes) + offset;
      offset += (a->room.bytes() + 15) / 16 * 16;
    }
  }
  static size_t size_of(const bundle &own) {
    return (own.copies - 1) * ((own.bytes + 255) / 256 * 256) + own.bytes;
  }
  static void allocate(bundle &own) {
    own.block.allocate(size_of(own));
    own.start = own.block.start;
    place_members(own);
  }
  // Returns what the first COPIES of a bundle should hold.
  std::vector<char> packed(const bundle &own, int copies) const {
    std::vector<char> bytes(copies > 1 ? size_of(own) : own.bytes);
    for (int copy = 0; copy < copies; copy++)
      for (const array *a : own.members) {
        if (a->used.bytes())
          memcpy(&bytes[a->at(copy, a->used.low) - own.start], (const void *)a->used.low,
                 a->used.bytes());
        for (uintptr_t slot : a->pointers) {
          char *row = translated(*(const uintptr_t *)slot, copy);
          memcpy(&bytes[a->at(copy, slot) - own.start], &row, sizeof row);
        }
      }
    return bytes;
  }
  void send_bundle(const bundle &own, bool of_tables) const {
    const std::vector<char> bytes = packed(own, of_tables ? own.copies : 1);
    copy_bytes(own.start, bytes.data(), bytes.size(), cudaMemcpyHostToDevice,
               of_tables ? "table" : "array");
  }
  void send_variables() const {
    value_parcel parcel = {};
    for (const array *a : loose)
      for (const variable &each : a->variables)
        add_to_parcel(parcel, a->at(0, each.host.low), each.host);
    send_parcel(parcel);
  }
  void fetch_variables() const {
    for (const array *a : loose)
      for (const variable &each : a->variables)
        if (each.written)
          copy_bytes((void *)each.host.low, a->at(current, each.host.low), each.host.bytes(),
                     cudaMemcpyDeviceToHost, "scalar");
  }
  static void upload_array(array &a) {
    const byte_box used = {(long long)a.used.low, (long long)a.used.bytes(), {}};
    const byte_box written = {(long long)a.written.low, (long long)a.written.bytes(), {}};
    if (a.used.bytes() &&
        !(a.written.bytes() && a.is_described && a.accesses.overwrite(used, written, a.gaps)))
      copy_bytes(a.at(0, a.used.low), (const void *)a.used.low, a.used.bytes(),
                 cudaMemcpyHostToDevice, "array");
  }
  void download_array(const array &a) {
    std::vector<char> kept;
    for (auto &gap : a.gaps)
      kept.insert(kept.end(), (const char *)gap.first, (const char *)gap.second);
    const int status = status_of([&] {
      copy_bytes((void *)a.written.low, a.at(current, a.written.low), a.written.bytes(),
                 cudaMemcpyDeviceToHost, "array");
    });
    const char *from = kept.data();
    for (auto &gap : a.gaps) {
      memcpy((void *)gap.first, from, gap.second - gap.first);
      from += gap.second - gap.first;
    }
    check_cuda((cudaError_t)status);
  }
  void download_bundle(const bundle &own) {
    byte_range device;
    for (const array *a : own.members)
      if (a->written.bytes())
        device.add(byte_range((uintptr_t)a->at(current, a->written.low), a->written.bytes()));
    std::vector<char> bytes(device.bytes());
    copy_bytes(bytes.data(), (const void *)device.low, bytes.size(), cudaMemcpyDeviceToHost,
               "array");
    for (const array *a : own.members) {
      auto staged = [&](uintptr_t host) {
        return &bytes[(uintptr_t)a->at(current, host) - device.low];
      };
      for (uintptr_t slot : a->pointers)
        if (a->written.holds(byte_range(slot, sizeof slot)))
          memcpy(staged(slot), (const void *)slot, sizeof slot);
      if (a->written.bytes())
        memcpy((void *)a->written.low, staged(a->written.low), a->written.bytes());
    }
  }

  // Finds the resident array that has A, which BASE leads to.  Tables and variables need none.
  void find_home(uintptr_t base, array &a) {
    const resident_arrays &resident = resident_arrays::all();
    if (!a.pointers.empty()) {
      require_that(!a.written.bytes() && !(a.has_numbers && resident.find(a.used)));
      return;
    }
    bool needed = a.moves && a.used.bytes();
    for (const variable &each : a.variables)
      needed |= resident.find(each.host) != nullptr;
    if (!needed)
      return;
    const byte_range first(base, 1);
    const resident_arrays::created *other =
        a.is_vague || resident.find(first)
            ? nullptr
            : resident.find(byte_range(a.used.low + a.used.bytes() / 2, 1));
    // What data guard may also reach beyond a table, and then finds no row among those created.
    if (!a.sure.bytes() && !other && !resident.find(first))
      for (auto &sibling : arrays)
        require_that(sibling.second.group != a.group ||
                     !resident.find(byte_range(sibling.first, 1)));
    a.home = &resident.holder_of(a.sure.bytes() ? a.sure : other ? other->host : first);
    // What data guard may reach beyond the ends, as the neighbours of masked cells do.
    for (auto &access : a.doubtful)
      require_that(access.second.within(a.home->host).bytes());
    a.used = a.used.within(a.home->host);
    a.written = a.written.within(a.home->host);
  }

public:
  void upload(bool twice) {
    refuse_unreadable();
    refuse_overlaps();
    form_bundles(twice);
    for (auto &entry : bundles)
      allocate(entry.second);
    for (auto &entry : bundles)
      if (entry.first >= TABLES)
        send_bundle(entry.second, entry.first == TABLES);
      else if (!is_variables(*entry.second.members[0]))
        upload_array(*entry.second.members[0]);
    send_variables();
  }
  void download() {
    check_cuda(cudaDeviceSynchronize());
    for (auto &entry : bundles)
      if (entry.first >= TABLES)
        download_bundle(entry.second);
      else if (!is_variables(*entry.second.members[0]))
        download_array(*entry.second.members[0]);
    fetch_variables();
  }

  // An array is copied within the device if it is needed twice, or if tiles reach beyond its ends.
  void attach(bool twice) {
    for (auto &entry : arrays) {
      array &a = entry.second;
      find_home(entry.first, a);
      if (a.home && a.home->host.holds(a.reserved) && !(twice && a.written.bytes())) {
        a.room = a.home->host;
        a.copies[0] = a.home->at(a.room.low);
      }
    }
    refuse_overlaps();
    form_bundles(twice);
    for (auto &entry : bundles)
      allocate(entry.second);
    if (bundles.count(TABLES))
      send_bundle(bundles[TABLES], true);
    for (const array *table : tables)
      attached_tables.insert(attached_tables.end(), (const char *)table->used.low,
                             (const char *)table->used.high);
  }
  bool has_same_tables() const {
    const char *then = attached_tables.data();
    for (const array *table : tables) {
      if (memcmp(then, (const void *)table->used.low, table->used.bytes()) != 0)
        return false;
      then += table->used.bytes();
    }
    return true;
  }
  bool is_worth_keeping() const {
    return !tables.empty() && away.empty();
  }
  void start_run() const {
    for (const array *a : away)
      check_cuda(cudaMemcpy(a->at(0, a->used.low), a->home->at(a->used.low), a->used.bytes(),
                            cudaMemcpyDeviceToDevice));
    send_variables();
  }
  void finish_run() const {
    for (const array *a : away)
      if (a->written.bytes())
        check_cuda(cudaMemcpy(a->home->at(a->written.low), a->at(current, a->written.low),
                              a->written.bytes(), cudaMemcpyDeviceToDevice));
    fetch_variables();
  }

  template <class T> T *on_device(T *host) const {
    return (T *)translated((uintptr_t)host, current);
  }
  template <class T> T *on_host(T *device) const {
    for (auto &entry : arrays)
      for (int copy = 0; copy < 2 && entry.second.copies[0]; copy++)
        if (entry.second.at(copy, entry.first) == (const char *)device)
          return (T *)entry.first;
    return device;
  }
  // The same for a pointer that has moved away from START.
  template <class T> T *on_host(T *device, T *start) const {
    return (T *)((uintptr_t)on_host(start) + ((uintptr_t)device - (uintptr_t)start));
  }

  // A launch of several steps reads one copy of the arrays and writes another.
  void make_second_copy() {
    for (auto &entry : bundles) {
      const array &first = *entry.second.members[0];
      if (entry.second.copies > 1 && entry.first != TABLES)
        check_cuda(cudaMemcpy(first.copies[!current], first.copies[current], entry.second.bytes,
                              cudaMemcpyDeviceToDevice));
    }
  }
  void change_copy() {
    current = !current;
  }
};

// One call on resident arrays.  Finding and linking rows takes long, so that is kept for the next
// call of the same FUNCTION with the same ARGUMENTS, until its tables or the arrays change.
class resident_run {
  enum { MOST_KEPT = 64 };
  held_lock held;
  std::vector<char> key;
  std::shared_ptr<void> kept;

  template <class T> int add_to_key(const T &value) {
    key.insert(key.end(), (const char *)&value, (const char *)(&value + 1));
    return 0;
  }

public:
  bool is_new;

  template <class Function, class... Arguments>
  resident_run(Function function, Arguments... arguments) : held(resident_arrays::all().lock) {
    (void)std::initializer_list<int>{add_to_key(function), add_to_key(arguments)...};
    auto &runs = resident_arrays::all().runs;
    auto found = runs.find(key);
    kept = found == runs.end() ? nullptr : found->second;
    is_new = !kept || !memory().has_same_tables();
    if (is_new)
      kept = std::make_shared<device_memory>();
  }
  device_memory &memory() const {
    return *(device_memory *)kept.get();
  }
  void attach(bool twice) {
    auto &runs = resident_arrays::all().runs;
    memory().attach(twice);
    if (runs.size() == MOST_KEPT)
      runs.clear();
    if (!twice && memory().is_worth_keeping() && !resident_arrays::all().is_empty())
      runs[key] = kept;
  }
};
