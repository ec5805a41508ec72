format: 1
inherits: a40.yaml
name: l40
description: NVIDIA L40
architecture: sm_89

processor:
  clock: 2490 MHz
  multiprocessors: 142

limits: {blocks: 24}

L1: {latency: 34 cy}

L2:
  size: 96 MiB
  usable: 97291 KiB
  exceeded: 108809 KiB
  bandwidth: 5237 GB/s
  latency: 274 cy

memory:
  load: 845 GB/s
  triad: 830 GB/s
  copy: 776 GB/s
  store: 847 GB/s
  latency: 625 cy

launch:
  source: Measured with gpu-benches.
  kernel: 1.63 us
  block: 0.54 ns
  turnover: 562 cy
