! An array statement that reverses its array needs a temporary.
!   flags: -O2
!   case: -D n=1500 -D steps=100
include '../case.inc'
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
  use timing
  implicit none
  integer, volatile :: n = 1500, steps = 100
  real(8), allocatable, save :: a(:), b(:)
  allocate(a(n), b(n)); a = 1; b = 1
  call time(steps, once)
contains
  subroutine once()
    call run(a, b, n, steps)
  end subroutine
end program
