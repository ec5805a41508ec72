format: 1
inherits: haswell
processor:
  clock: 2.6 GHz
