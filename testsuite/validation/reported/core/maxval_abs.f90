! maxval(abs(r(2:n-1,2:n-1))), 300x300.
!   flags: -O2
!   case: -D n=300
module kernels
  implicit none
  procedure(k), pointer :: run => k  ! keeps k out of line
contains
  subroutine k(r, n, m)
    integer, intent(in) :: n
    real, intent(in) :: r(n, n)
    real, intent(out) :: m
    m = maxval(abs(r(2:n-1, 2:n-1))) ! HOT
  end subroutine
end module
program main
  use kernels
  implicit none
  integer(8) :: t0, t1, rate
  integer :: reps, r, trial
  real(8) :: best, t, total
  integer, volatile :: n = 300
  real, volatile :: m
  real, allocatable :: a(:, :)
  allocate(a(n, n)); call random_number(a)
  reps = 1; best = 1d30; total = 0; trial = 0
  do while (trial < 3 .or. total < 0.12d0)
    call system_clock(t0, rate)
    do r = 1, reps
      call run(a, n, m)
    end do
    call system_clock(t1)
    t = real(t1 - t0, 8) / rate; total = total + t
    if (t < 2d-3 .and. trial == 0) then
      reps = reps * 2
    else
      trial = trial + 1; best = min(best, t / reps)
    end if
  end do
  print '(f14.4)', best * 1d9 / (n - 2)
end program
