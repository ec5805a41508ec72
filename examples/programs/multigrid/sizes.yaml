format: 1
sizes:
  depth: 10
  cycles: 40
