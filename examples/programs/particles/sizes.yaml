format: 1
sizes:
  count: 2000
  steps: 60
