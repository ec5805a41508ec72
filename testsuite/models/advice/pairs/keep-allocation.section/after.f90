! Two arrays change places.
!
! Flags: -O3
program smooth
  implicit none
  integer, parameter :: steps = 15
  integer :: n, i, t
  real(8), allocatable :: a(:), b(:), old(:)
  n = 5000000
  allocate (a(n), b(n))
  do i = 1, n
    a(i) = iand(i, 7)
  end do
  do t = 1, steps
    b(2:n - 1) = 0.5d0*(a(1:n - 2) + a(3:n))
    b(1) = a(1)
    b(n) = a(n)
    call move_alloc(a, old)
    call move_alloc(b, a)
    call move_alloc(old, b)
  end do
  print '(f16.12)', a(7)
end program
