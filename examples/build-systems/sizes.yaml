format: 1
sizes:
  n: 4000
