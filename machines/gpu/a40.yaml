format: 1
inherits: a100.yaml
name: a40
description: NVIDIA A40
architecture: sm_86

processor:
  clock: 1740 MHz
  multiprocessors: 84

limits:
  threads: 1536
  blocks: 16
  shared: 100 KiB
  block_shared: 99 KiB

rates:
  fp32: 128
  fp64: 2
  convert64: 2
  fp64_latency: 48 cy

L1:
  source: >-
    Bandwidth and latency measured with gpu-benches. Shared memory has the same path, and is taken
    to have the same bandwidth; its latency is estimated.
  size: 128 KiB
  bandwidth: 64 B/cy
  shared_bandwidth: 64 B/cy
  latency: 33 cy

L2:
  size: 6 MiB
  usable: 5714 KiB
  exceeded: 6634 KiB
  bandwidth: 2494 GB/s
  latency: 250 cy

memory:
  size: 48 GiB
  load: 680 GB/s
  triad: 670 GB/s
  copy: 653 GB/s
  store: 680 GB/s
  latency: 557 cy

launch:
  source: Measured with gpu-benches. Memory may have limited that test, so blocks may start faster.
  kernel: 2.08 us
  block: 0.79 ns
  turnover: 360 cy
