! The temporary keeps its pages, but is copied in each step.
!
! Flags: -O3
program smooth
  implicit none
  integer, parameter :: steps = 20000
  integer :: n, i, t
  real(8), allocatable :: a(:)
  n = 20000
  allocate (a(n))
  do i = 1, n
    a(i) = iand(i, 7)
  end do
  do t = 1, steps
    a(2:n - 1) = 0.5d0*(a(1:n - 2) + a(3:n))
  end do
  print '(f16.12)', a(7)
end program
