# Written by 'perfmodel gpu-train', for --ranking.
# The best time over the chosen one, in 118 choices for 23 kernels:
#   analytic    0.986
#   learned     0.986  (each kernel held out)
#   always-256  0.968
#   occupancy   0.915
# The correction does not win; keep the analytic ranking.
format: 1
wins: false
weights:
  size: 0.0003
  size * size: -0.0001
  size * arithmetic: 0.0001
  size * l1: 0.0002
  size * l2: 0.0001
  size * dram: 0.0001
  size * latency: 0.0001
  size * blocks: 0.0002
  size * occupancy: 0.0002
  size * last_wave: -0.0002
  size * references: 0.0000
  size * trips: 0.0000
  size * barriers: 0.0000
  size * registers: 0.0000
  width: -0.0001
  width * width: 0.0001
  width * l1: 0.0000
  width * dram: -0.0001
  width * barriers: 0.0000
  ragged: 0.0000
  thickness: 0.0002
