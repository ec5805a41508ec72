format: 1
sizes:
  nlocal: 32000
  eflag: 0
  evflag: 0
  exclude: 0
branches: # every atom is in the group
  fix_nve.cpp:96: 1
  fix_nve.cpp:136: 1
