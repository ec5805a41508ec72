! An array statement that reverses its array needs a temporary.
!   flags: -O2
!   case: -D n=1500 -D steps=100
module kernels
  implicit none
  procedure(k), pointer :: run => k  ! keeps k out of line
contains
  subroutine k(a, b, n, steps)
    integer, intent(in) :: n, steps
    real(8), intent(inout) :: a(n), b(n)
    integer :: t
    do t = 1, steps ! HOT
      a = b - a(n:1:-1)
    end do
  end subroutine
end module
program main
  use kernels
  implicit none
  integer(8) :: t0, t1, rate
  integer :: reps, r, trial
  real(8) :: best, t, total
  integer, volatile :: n = 1500, steps = 100
  real(8), allocatable :: a(:), b(:)
  allocate(a(n), b(n)); a = 1; b = 1
  reps = 1; best = 1d30; total = 0; trial = 0
  do while (trial < 3 .or. total < 0.12d0)
    call system_clock(t0, rate)
    do r = 1, reps
      call run(a, b, n, steps)
    end do
    call system_clock(t1)
    t = real(t1 - t0, 8) / rate; total = total + t
    if (t < 2d-3 .and. trial == 0) then
      reps = reps * 2
    else
      trial = trial + 1; best = min(best, t / reps)
    end if
  end do
  print '(f14.4)', best * 1d9 / (steps)
end program
