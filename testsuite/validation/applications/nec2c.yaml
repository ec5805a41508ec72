format: 1
sizes:
  n: 1240 # segments
  ndim: n
  nr: n
  jsno: 3 # a segment and its two neighbours
  ksymp: 1 # no ground
branches:
  fields.c:90: 0.78 # the share of the pairs that are more than a wavelength apart
