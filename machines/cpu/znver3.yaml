format: 1
inherits: generic-x86-64.yaml
name: znver3
description: AMD EPYC 7543, four memory domains to a socket
host: AuthenticAMD avx2

processor:
  source: Published by RRZE-HPC in its ECM-Model repository; the clock is fixed as it was there.
  clock: 2.1 GHz
  cores: 32
  cores_per_domain: 8

core:
  source: Issue width, loads and store forwarding are measured on a Zen 3; the peak is published.
  instructions: znver3
  issue_width: 6
  loads_per_cycle: 2
  flops_per_cycle: 16
  store_forwarding: 9 cy
  eliminates_moves: true

caches:
  source: Published by RRZE-HPC, as above; the latencies are estimated.
  L1: {size: 32 KiB, ways: 8, shared_by: 1, load: 64 B/cy, store: 32 B/cy, latency: 4 cy}
  L2: {size: 512 KiB, ways: 8, shared_by: 1, load: 32 B/cy, store: 32 B/cy, latency: 12 cy,
       duplex: full}
  L3: {size: 32 MiB, ways: 16, shared_by: 4, load: 26 B/cy, store: 26 B/cy, latency: 46 cy,
       duplex: full, victim: true}

memory:
  source: >-
    Measured by RRZE-HPC, as above; one core's figures are from its load, copy and update kernels.
    The latency is estimated.
  saturated: {load: 41.2 GB/s, update: 40.4 GB/s}
  single_core: {load: 29.2 GB/s, copy: 36.4 GB/s, update: 36.8 GB/s}
  latency: 100 ns

model:
  source: Published by RRZE-HPC, as above; the tolerance is estimated.
  overlap: max(T_OL, T_nOL, L2, L3, memory)
  tolerance: 25 %
