format: 1
sizes:
  n: &edge 2000
  relax:n: *edge
  multiply:m: (n + 2) / 4 - 1
  steps: 3 * 4
  trips@kernels.c:24: 27.5
  trips@kernels.c:15: 100
same:
  clip:x: y
branches:
  kernels.c:33: 0.01
locality:
  column: 4 MiB
