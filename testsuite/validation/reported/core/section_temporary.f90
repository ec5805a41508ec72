! a(2:n-1) = 0.5d0 * (a(1:n-2) + a(3:n)), n=1000.
!   flags: -O3
!   case: -D n=1000 -D steps=100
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
      a(2:n-1) = 0.5d0 * (a(1:n-2) + a(3:n))
      a(1) = b(2)
    end do
  end subroutine
end module
program main
  use kernels
  use timing
  implicit none
  integer, volatile :: n = 1000, steps = 100
  real(8), allocatable, save :: a(:), b(:)
  allocate(a(n), b(n)); a = 1; b = 1
  call time(steps, once)
contains
  subroutine once()
    call run(a, b, n, steps)
  end subroutine
end program
