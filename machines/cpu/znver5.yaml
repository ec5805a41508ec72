format: 1
inherits: znver4.yaml
name: znver5
description: AMD EPYC 9655, four memory domains to a socket
aliases: znver6
host: AuthenticAMD avx2 avx512f avx512bw avx_vnni,
  AuthenticAMD avx2 avx512f avx512bw avx512_vp2intersect

processor:
  clock: 2.6 GHz

core:
  source: Estimated, after Zen 4, with a wider front end and pipes of 64 bytes.
  instructions: znver5
  march: znver5
  issue_width: 8
  flops_per_cycle: 32
  window: 448
  scheduler: 114
  fetch_width: 12

caches:
  source: Estimated; nominal sizes, with Zen 3's bandwidths doubled as far as L2.
  L1: {size: 48 KiB, ways: 12, load: 128 B/cy, store: 64 B/cy}
  L2: {ways: 16, load: 64 B/cy, store: 37 B/cy}

memory:
  source: Estimated; four fifths of three channels of DDR5-6000, and one core a little above Zen 4.
  saturated: {load: 115 GB/s, update: 110 GB/s}
  single_core: {load: 55 GB/s, update: 62 GB/s}
  stream_delay: 0.4 ns
  latency: 125 ns

tlb:
  entries: 96
  second_entries: 4096

model:
  source: Estimated; the rule of the earlier Zen cores.
