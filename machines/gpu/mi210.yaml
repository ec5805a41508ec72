format: 1
inherits: a100.yaml
name: mi210
description: AMD Instinct MI210
architecture: gfx90a

processor:
  clock: 1700 MHz
  multiprocessors: 104
  warp: 64

limits:
  source: Published by AMD; the number of blocks and the granules are estimated.
  block_z: 1024
  registers: 131072
  thread_registers: 512
  register_granule: 512
  shared: 64 KiB
  block_shared: 64 KiB
  shared_granule: 512 B
  shared_reserved: none

rates:
  source: Not measured. The arithmetic rates are published by AMD, and the rest is estimated.
  issue: 128
  fp64: 64
  latency: 8 cy

L1:
  size: 16 KiB
  holds_shared: false
  line: 64 B
  sector: 64 B
  bandwidth: 60 B/cy
  latency: 125 cy
  shared_latency: 64 cy

L2:
  source: >-
    Measured with gpu-benches; the size is published. Latency goes on rising beyond the cache, so
    the upper edge is where the bandwidth has fallen to that of memory.
  size: 8 MiB
  usable: 5118 KiB
  exceeded: 36 MiB
  bandwidth: 5064 GB/s
  latency: 255 cy

memory:
  size: 64 GiB
  load: 1397 GB/s
  triad: 1225 GB/s
  copy: 1362 GB/s
  store: 1511 GB/s
  latency: 700 cy

launch:
  source: Measured with gpu-benches.
  kernel: 2.12 us
  block: 1.21 ns
  turnover: 676 cy

model: {tolerance: 30 %}
