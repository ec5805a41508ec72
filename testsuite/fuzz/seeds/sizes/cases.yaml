format: 1
sizes:
  n: [{value: 256, weight: 1}, {value: 128, weight: 2}]
  m: [64, 32]
  steps: n / 8
  step: ~
locality: {x: random}
