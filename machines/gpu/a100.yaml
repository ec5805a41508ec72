format: 1
inherits: v100.yaml
name: a100
description: NVIDIA A100 SXM, 80 GB
architecture: sm_80

processor:
  clock: 1410 MHz
  multiprocessors: 108

limits:
  shared: 164 KiB
  block_shared: 163 KiB
  shared_granule: 128 B
  shared_reserved: 1 KiB

L1: {size: 192 KiB, latency: 33 cy}

L2:
  size: 40 MiB
  usable: 19291 KiB
  exceeded: 45494 KiB
  bandwidth: 5404 GB/s
  latency: 206 cy

memory:
  size: 80 GiB
  load: 1776 GB/s
  triad: 1794 GB/s
  copy: 1737 GB/s
  store: 1894 GB/s
  latency: 552 cy

launch:
  source: From results of gpu-benches whose columns had to be inferred.
  kernel: 2.7 us
  block: 0.77 ns
  turnover: 368 cy

link:
  source: Not measured. The rate is as reported for PCIe 4, and the latency is estimated.
  to_device: 25 GB/s
  to_host: 25 GB/s
  latency: 10 us
