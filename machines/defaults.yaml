# What a machine file starts from if it inherits nothing.  Files that users have stored lack these
# keys, so a change here changes their predictions.
cpu:
  core:
    spare_registers: 12   # of the 16 vector registers of SSE and AVX
    streaming_stores: 4
  memory:
    base_page: 4 KiB

gpu:
  L1: {ways: 16, bank_width: 4 B, widest_access: 16 B, constant: 4 KiB}
  L2: {ways: 16}
