format: 1
inherits: a100.yaml
name: a100-40gb
description: NVIDIA A100, 40 GB

memory:
  source: >-
    Loads measured with the roofline test of gpu-benches. The other rates are those of the 80 GB
    model in the same proportion, and the latency is that model's.
  size: 40 GiB
  load: 1372 GB/s
  triad: 1386 GB/s
  copy: 1342 GB/s
  store: 1463 GB/s
