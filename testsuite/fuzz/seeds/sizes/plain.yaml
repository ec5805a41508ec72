format: 1
sizes: {n: 100, m: 64, steps: 10, step: 2, first: 3}
