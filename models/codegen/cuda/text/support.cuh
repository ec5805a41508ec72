#ifdef __CUDACC__
#define UNROLL _Pragma("unroll")

extern __shared__ long long perfmodel_shared[];
template <class Tiles> __device__ Tiles &shared_tiles() {
  return *(Tiles *)perfmodel_shared;
}

template <class Kernel, class... Arguments>
cudaError_t start_kernel(Kernel kernel, dim3 grid, dim3 block, size_t shared_bytes,
                         Arguments... arguments) {
  if (shared_bytes) // a failure shows in the last error
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)shared_bytes);
  kernel<<<grid, block, shared_bytes>>>(arguments...);
  return cudaGetLastError();
}
#endif

#define ANYWHERE __host__ __device__ inline
#define AT_BYTE(type, base, offset) (*(type *)((char *)(base) + (offset)))

// An error is thrown, and the public function returns it.
inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess)
    throw status;
}
inline void require_that(bool holds) {
  check_cuda(holds ? cudaSuccess : cudaErrorInvalidValue);
}
inline void require_within(long long least, long long value, long long most) {
  require_that(least <= value && value <= most);
}

template <class T> ANYWHERE T lesser_of(T a, T b) {
  return b < a ? b : a;
}
template <class T> ANYWHERE T greater_of(T a, T b) {
  return a < b ? b : a;
}
ANYWHERE long long least_of(long long a, long long b) {
  return lesser_of(a, b);
}
ANYWHERE long long greatest_of(long long a, long long b) {
  return greater_of(a, b);
}
template <class T> ANYWHERE void swap_values(T &a, T &b) {
  T held = a;
  a = b;
  b = held;
}
template <class To, class From> ANYWHERE To bits_as(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}
template <class T> ANYWHERE T integer_power(T base, long long exponent) {
  T power = 1;
  for (long long left = exponent; left; left /= 2, base *= base)
    power = left % 2 ? power * base : power;
  return exponent < 0 ? 1 / power : power;
}

template <class T> ANYWHERE int set_bits(T value) {
#ifdef __CUDA_ARCH__
  return __popcll(value);
#else
  return __builtin_popcountll(value);
#endif
}
template <class T> ANYWHERE int trailing_zeros(T value) {
  return set_bits<T>(~value & (value - 1));
}
template <class T> ANYWHERE int leading_zeros(T value) {
  for (unsigned shift = 1; shift < 8 * sizeof value; shift *= 2)
    value |= value >> shift;
  return set_bits<T>(~value);
}

// Complex numbers, by the plain formulas: without C's care for infinities.
template <class T> struct complex_of {
  T re, im;
  complex_of() = default;
  ANYWHERE complex_of(T re, T im = 0) : re(re), im(im) {}
  template <class U> ANYWHERE explicit complex_of(complex_of<U> z) : re((T)z.re), im((T)z.im) {}
  ANYWHERE complex_of operator-() const {
    return {-re, -im};
  }
  ANYWHERE complex_of operator~() const {
    return {re, -im};
  }
  ANYWHERE complex_of operator+(complex_of z) const {
    return {re + z.re, im + z.im};
  }
  ANYWHERE complex_of operator-(complex_of z) const {
    return {re - z.re, im - z.im};
  }
  ANYWHERE complex_of operator*(complex_of z) const {
    return {re * z.re - im * z.im, re * z.im + im * z.re};
  }
  ANYWHERE complex_of operator/(complex_of z) const {
    const T norm = z.re * z.re + z.im * z.im;
    return {(re * z.re + im * z.im) / norm, (im * z.re - re * z.im) / norm};
  }
  ANYWHERE bool operator==(complex_of z) const {
    return re == z.re && im == z.im;
  }
  ANYWHERE bool operator!=(complex_of z) const {
    return !(*this == z);
  }
};

// Boxes of cells, from LOW up to but without HIGH.  A tile_box counts from the corner of a tile.
template <class T> struct box_of {
  struct point {
    T x, y, z;
  } low, high;
};
typedef box_of<long long> cell_box;
typedef box_of<int> tile_box;
typedef cell_box::point cell_point;

ANYWHERE bool box_holds(tile_box box, int x, int y = 0, int z = 0) {
  return x >= box.low.x && x < box.high.x && y >= box.low.y && y < box.high.y && z >= box.low.z &&
         z < box.high.z;
}
ANYWHERE int clamped(long long value, int low, int high) {
  return (int)greatest_of(low, least_of(value, high));
}
// Returns what PART, in the tile at CORNER, has of CELLS.
ANYWHERE tile_box clipped_to(cell_box cells, cell_point corner, tile_box part) {
  return {{clamped(cells.low.x - corner.x, part.low.x, part.high.x),
           clamped(cells.low.y - corner.y, part.low.y, part.high.y),
           clamped(cells.low.z - corner.z, part.low.z, part.high.z)},
          {clamped(cells.high.x - corner.x, part.low.x, part.high.x),
           clamped(cells.high.y - corner.y, part.low.y, part.high.y),
           clamped(cells.high.z - corner.z, part.low.z, part.high.z)}};
}
inline cell_box box_between(long long x0, long long x1, long long y0, long long y1, long long z0,
                            long long z1) {
  return {{x0, y0, z0}, {x1, y1, z1}};
}
inline bool box_is_empty(cell_box box) {
  return box.high.x <= box.low.x || box.high.y <= box.low.y || box.high.z <= box.low.z;
}
inline cell_box box_around(cell_box a, cell_box b) {
  if (box_is_empty(a) || box_is_empty(b))
    return box_is_empty(a) ? b : a;
  return {{least_of(a.low.x, b.low.x), least_of(a.low.y, b.low.y), least_of(a.low.z, b.low.z)},
          {greatest_of(a.high.x, b.high.x), greatest_of(a.high.y, b.high.y),
           greatest_of(a.high.z, b.high.z)}};
}

// Starts a block for each TILE of CELLS, in several grids if one cannot have so many.  The kernel
// is first told the cells from the corner of its grid on.
template <class Kernel, class... Arguments>
void launch_kernel(Kernel kernel, cell_box cells, cell_point tile, dim3 block, size_t shared_bytes,
                   Arguments... arguments) {
  const long long most_x = 0x7fffffff, most = 0xffff;
  auto blocks = [](long long extent, long long width, long long limit) {
    return (unsigned)least_of((extent + width - 1) / width, limit);
  };
  for (long long z = cells.low.z; z < cells.high.z; z += most * tile.z)
    for (long long y = cells.low.y; y < cells.high.y; y += most * tile.y)
      for (long long x = cells.low.x; x < cells.high.x; x += most_x * tile.x) {
        dim3 grid(blocks(cells.high.x - x, tile.x, most_x), blocks(cells.high.y - y, tile.y, most),
                  blocks(cells.high.z - z, tile.z, most));
        check_cuda(start_kernel(kernel, grid, block, shared_bytes, cell_box{{x, y, z}, cells.high},
                                arguments...));
      }
}

// Reductions.
#define OPERATION(name, result)                                                                    \
  struct name {                                                                                    \
    template <class T> ANYWHERE T operator()(T a, T b) const {                                     \
      return (T)(result);                                                                          \
    }                                                                                              \
  }
OPERATION(add_op, a + b);
OPERATION(mul_op, (a * b));
OPERATION(min_op, lesser_of(a, b));
OPERATION(max_op, greater_of(a, b));
OPERATION(fmin_op, a != a ? b : lesser_of(a, b));
OPERATION(fmax_op, a != a ? b : greater_of(a, b));
OPERATION(and_op, (a & b));
OPERATION(or_op, a | b);
OPERATION(xor_op, a ^ b);

template <class T, class Operation>
__device__ void update_atomically(T *place, T value, Operation operation) {
  typedef typename std::conditional<sizeof(T) == 8, unsigned long long, unsigned>::type word;
  const size_t offset = (size_t)place % sizeof(word);
  word *whole = (word *)((char *)place - offset);
  for (word seen = *whole;;) {
    T old;
    memcpy(&old, (char *)&seen + offset, sizeof old);
    const T updated = operation(old, value);
    word wanted = seen;
    memcpy((char *)&wanted + offset, &updated, sizeof updated);
    const word found = atomicCAS(whole, seen, wanted);
    if (found == seen)
      return;
    seen = found;
  }
}
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ >= 600
#define NATIVE_ADD(T)                                                                              \
  __device__ inline void update_atomically(T *place, T value, add_op) {                            \
    atomicAdd(place, value);                                                                       \
  }
NATIVE_ADD(int)
NATIVE_ADD(unsigned)
NATIVE_ADD(float)
NATIVE_ADD(double)
#endif

// A value that an iteration assigns.  The best KEY wins, and among equals the first or the last.
template <class Key, class T> struct offer {
  long long order[3];
  Key key;
  T value;
  bool made;
  int lock;
};
template <class Best, bool LAST> struct choose_op {
  template <class Offer> __device__ Offer operator()(Offer a, Offer b) const {
    if (!a.made || !b.made)
      return b.made ? b : a;
    if (a.key != b.key)
      return Best()(a.key, b.key) == a.key ? a : b;
    const int level = a.order[0] != b.order[0] ? 0 : a.order[1] != b.order[1] ? 1 : 2;
    return (a.order[level] < b.order[level]) == LAST ? b : a;
  }
};
template <class Key, class T, class Operation>
__device__ void update_atomically(offer<Key, T> *place, offer<Key, T> value, Operation operation) {
  volatile char *bytes = (volatile char *)place;
  const size_t size = (char *)&value.lock - (char *)&value;
  offer<Key, T> held = {};
  while (atomicCAS(&place->lock, 0, 1) != 0)
    continue;
  __threadfence();
  for (size_t i = 0; i < size; i++)
    ((char *)&held)[i] = bytes[i];
  held = operation(held, value);
  for (size_t i = 0; i < size; i++)
    bytes[i] = ((char *)&held)[i];
  __threadfence();
  atomicCAS(&place->lock, 1, 0);
}
template <class T>
__device__ void update_atomically(complex_of<T> *place, complex_of<T> value, add_op) {
  update_atomically(&place->re, value.re, add_op());
  update_atomically(&place->im, value.im, add_op());
}

// Combines the VALUE of each thread of a block by a tree, and the result with *TOTAL.
template <int THREADS, class T, class Operation>
__device__ void reduce_block(T *total, T value, Operation operation) {
  __shared__ T values[THREADS];
  const int id = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  values[id] = value;
  for (int left = THREADS; left > 1; left = (left + 1) / 2) {
    __syncthreads();
    if (id < left / 2)
      values[id] = operation(values[id], values[id + (left + 1) / 2]);
  }
  if (id == 0)
    update_atomically(total, values[0], operation);
  __syncthreads();
}

// Single values on the device, for the loops that stay on the host.
template <class T> T fetch_value(const T *place) {
  T value;
  check_cuda(cudaMemcpy(&value, place, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}
template <class T> __global__ void store_kernel(T *place, T value) {
  *place = value;
}
template <class T> void store_value(T *place, T value) {
  check_cuda(start_kernel(store_kernel<T>, dim3(), dim3(), 0, place, value));
}
template <class T> struct device_value {
  T *place = nullptr;
  device_value() {
    check_cuda(cudaMalloc((void **)&place, (sizeof(T) + 3) / 4 * 4));
  }
  device_value(const device_value &) = delete;
  ~device_value() {
    cudaFree(place);
  }
};

// A survey runs the loops on the host without their work, to see what memory they use.  Where that
// changes evenly, it skips from the first few iterations to the last.
inline long long next_probe(long long done, long long few, long long trips) {
  return done + 1 < few || done + 1 >= trips ? done + 1 : trips - 1;
}
// GROUP is the same for the pointers that the loop itself may take for each other.
#define READS_BYTES(group, base, start, bytes) memory.note(group, base, start, bytes, false)
#define WRITES_BYTES(group, base, start, bytes) memory.note(group, base, start, bytes, true)
#define READS(group, base, place) READS_BYTES(group, base, &(place), sizeof(place))
#define WRITES(group, base, place) WRITES_BYTES(group, base, &(place), sizeof(place))
#define READS_POINTER(group, base, place) memory.note_pointer(group, base, &(place))
#define RESERVES(base, place) memory.reserve(base, &(place), sizeof(place))

// The copies on the device of what a survey has found.
class device_memory {
  struct range {
    uintptr_t low = UINTPTR_MAX, high = 0;
    void add(const void *start, size_t bytes) {
      low = lesser_of(low, (uintptr_t)start);
      high = greater_of(high, (uintptr_t)start + bytes);
    }
    size_t bytes() const {
      return high > low ? high - low : 0;
    }
  };
  struct array {
    range used, written, room;
    int group = 0;
    bool has_two_names = false;
    std::set<uintptr_t> pointers; // the entries of a table of rows
    char *blocks[2] = {nullptr, nullptr};
    char *at(int copy, uintptr_t host) const {
      return (char *)((uintptr_t)blocks[blocks[copy] ? copy : 0] + (host - room.low));
    }
  };
  std::map<uintptr_t, array> arrays; // by their pointers on the host
  std::map<int, cell_box> boxes;
  int current = 0; // the copy that has the latest values

  void allocate(int copy) {
    for (auto &entry : arrays) {
      array &a = entry.second;
      if (!a.blocks[copy] && (!copy || a.written.bytes() || !a.pointers.empty()))
        check_cuda(cudaMalloc((void **)&a.blocks[copy], (a.room.bytes() + 3) / 4 * 4));
    }
  }
  void link_tables(int copy) {
    for (auto &entry : arrays) {
      array &table = entry.second;
      if (table.pointers.empty())
        continue;
      std::vector<char> bytes((char *)table.used.low, (char *)table.used.high);
      for (uintptr_t slot : table.pointers) {
        char *row = translated(bits_as<const void *>(*(const uintptr_t *)slot), copy);
        memcpy(&bytes[slot - table.used.low], &row, sizeof row);
      }
      check_cuda(cudaMemcpy(table.at(copy, table.used.low), bytes.data(), bytes.size(),
                            cudaMemcpyHostToDevice));
    }
  }
  // A pointer that leads to nothing that is used keeps its value.
  char *translated(const void *host, int copy) const {
    auto found = arrays.find((uintptr_t)host);
    return found == arrays.end() ? (char *)host : found->second.at(copy, found->first);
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

public:
  device_memory() = default;
  device_memory(const device_memory &) = delete;
  ~device_memory() {
    for (auto &entry : arrays)
      for (char *block : entry.second.blocks)
        cudaFree(block);
  }

  void note(int group, const void *base, const void *start, size_t bytes, bool writes) {
    if (!bytes)
      return;
    array &a = arrays[(uintptr_t)base];
    a.has_two_names |= a.group && a.group != group;
    a.group = group;
    a.used.add(start, bytes);
    a.room.add(start, bytes);
    if (writes)
      a.written.add(start, bytes);
  }
  void note_pointer(int group, const void *base, const void *slot) {
    note(group, base, slot, sizeof(void *), false);
    arrays[(uintptr_t)base].pointers.insert((uintptr_t)slot);
  }
  // Makes room for cells that a tile copies, but that nothing computes with.
  void reserve(const void *base, const void *start, size_t bytes) {
    arrays[(uintptr_t)base].room.add(start, bytes);
  }
  void note_cell(int grid, long long x, long long y = 0, long long z = 0) {
    boxes[grid] = box_around(boxes[grid], {{x, y, z}, {x + 1, y + 1, z + 1}});
  }
  cell_box cells(int grid) {
    return boxes[grid];
  }
  bool is_used() const {
    return !arrays.empty();
  }
  void next_loop() {
    for (auto &entry : arrays)
      entry.second.group = 0;
  }

  void upload() {
    refuse_overlaps();
    for (auto &entry : arrays) // an array starts where an allocation would
      entry.second.room.low -= (entry.second.room.low - entry.first) % 256;
    allocate(0);
    for (auto &entry : arrays) {
      const array &a = entry.second;
      if (a.used.bytes())
        check_cuda(cudaMemcpy(a.at(0, a.used.low), (const void *)a.used.low, a.used.bytes(),
                              cudaMemcpyHostToDevice));
    }
    link_tables(0);
  }
  void download() {
    check_cuda(cudaDeviceSynchronize());
    for (auto &entry : arrays) {
      const array &a = entry.second;
      if (a.written.bytes())
        check_cuda(cudaMemcpy((void *)a.written.low, a.at(current, a.written.low),
                              a.written.bytes(), cudaMemcpyDeviceToHost));
    }
  }
  template <class T> T *on_device(T *host) const {
    return (T *)translated(host, current);
  }
  template <class T> T *on_host(T *device) const {
    for (auto &entry : arrays)
      for (int copy = 0; copy < 2; copy++)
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
    allocate(1);
    for (auto &entry : arrays) {
      const array &a = entry.second;
      if (a.blocks[1])
        check_cuda(cudaMemcpy(a.blocks[!current], a.blocks[current], a.room.bytes(),
                              cudaMemcpyDeviceToDevice));
    }
    link_tables(!current);
  }
  void change_copy() {
    current = !current;
  }
};
