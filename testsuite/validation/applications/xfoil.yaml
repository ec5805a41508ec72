format: 1
sizes:
  n: 280 # panels
  nsys: 317 # and those of the wake
  siglin: 1
  geolin: 0
