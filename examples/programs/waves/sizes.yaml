format: 1
sizes:
  n: 200
  steps: 80
