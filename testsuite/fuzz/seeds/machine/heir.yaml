format: 1
inherits: znver3
processor: {clock: 3.2 GHz}
caches:
  L2: &cache {size: 1 MiB, ways: 16}
  L3: {<<: *cache, size: 16 MiB}
memory: {saturated: 38 GB/s, single_core: none}
