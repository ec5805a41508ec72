kerncraft version: 0.8.11.dev0
model name: Example X1
model type: An example
clock: 2.0 GHz
cores per socket: 4
cores per NUMA domain: 2
in-core model: !!omap
  - IACA: SKX
  - OSACA: ZEN2
isa: x86
FLOPs per cycle: {SP: {total: 8}, DP: {total: 12, FMA: 6}}
cacheline size: 64 B
memory hierarchy:
- level: L1
  cache per group: {sets: 32, ways: 8, cl_size: 64 B, load_from: L2}
  upstream throughput: [architecture code analyzer, ['2', 3D]]
  transfers overlap: true
- level: L2
  cache per group: {sets: 256, ways: 8, cl_size: 64, load_from: ~, victims_to: L3}
  size per group: 131.07 kB
  upstream throughput: [48 B/cy, full-duplex]
  transfers overlap: True
- {level: L3, cache per group: {sets: 4096, ways: 12}, cores per group: 2.0,
   upstream throughput: [12 B/cy, half-duplex], transfers overlap: false}
- level: MEM
  cores per group: 8
  upstream throughput: [full socket memory bandwidth, half-duplex]
  penalty cycles per cacheline load: 2
  size per group:
benchmarks:
  kernels:
    copy:
      read streams: {bytes: 8.00 B, streams: 1}
      read+write streams: {bytes: 0.00 B, streams: 0}
      write streams: {bytes: 8.00 B, streams: 1}
  measurements:
    MEM:
      1:
        cores: [1, 2, 3, 4]
        results:
          copy: [8.00 GB/s, 12.00
              GB/s, 18.00 GB/s, 24.00 GB/s]
          triad: [12.00 GB/s, 8000 MB/s]
          load:
          - 10.00 GB/s
          - 20.00 GB/s
machine state: "\n# Topology\n\
  \ CPU name:\t[none]"
