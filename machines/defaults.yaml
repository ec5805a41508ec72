# What a machine file starts from if it inherits nothing.  Files that users have stored lack these
# keys, so a change here changes their predictions.
cpu:
  core:
    spare_registers: 12   # of the 16 vector registers of SSE and AVX
    streaming_stores: 4
  memory:
    base_page: 4 KiB
  system:
    source: Estimated, for Linux with pages of 4 KiB and GCC's OpenMP library.
    page_fault: 1 us
    read_fault: 0.5 us
    page_release: 0.15 us
    mapping: 1.5 us
    serial_faults: 10 %
    huge_clearing: 10 GB/s
    process_start: 600 us
    thread_start: 50 us
    region: 800 cy
    barrier: 0.3 us
    barrier_growth: 0.06 us
  library:
    source: Estimated, for glibc and GCC's libraries, and for an optimised BLAS.
    short_call: 10 cy
    maths: 50 cy
    random: 25 cy
    clock: 80 cy
    lock: 15 cy
    small_block: 20 cy
    large_block: 60 cy
    comparison: 20 cy
    element: 3 cy
    stream: 50 cy
    integer_text: 100 cy
    print_real: 600 cy
    scan_real: 300 cy
    fortran_statement: 800 cy
    fortran_real: 2000 cy
    system_call: 1000 cy
    file_open: 10 us
    file: 2 GB/s
    blas_call: 60 cy
    blas_peak: 85 %
    blas_bandwidth: 90 %

gpu:
  L1: {ways: 16, bank_width: 4 B, widest_access: 16 B, constant: 4 KiB}
  L2: {ways: 16}
