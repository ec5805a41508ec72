! maxval(abs(r(2:n-1,2:n-1))), 300x300.
!   flags: -O2
!   case: -D n=300
include '../case.inc'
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
  use timing
  implicit none
  integer, volatile :: n = 300
  real, volatile, save :: m
  real, allocatable, save :: a(:, :)
  allocate(a(n, n)); call random_number(a)
  call time(n - 2, once)
contains
  subroutine once()
    call run(a, n, m)
  end subroutine
end program
