format: 1
sizes:
  n: 1000
  steps: 200
