! Two automatic arrays come from malloc in each call.
!
! Flags: -O2
subroutine advance(n, u)
  implicit none
  integer, intent(in) :: n
  real(8), intent(inout) :: u(n)
  real(8) :: slope(n), flux(n)
  integer :: i
  do i = 1, n - 1
    slope(i) = u(i + 1) - u(i)
    flux(i) = u(i) + 0.25d0*slope(i)
  end do
  do i = 2, n - 1
    u(i) = u(i) - 0.5d0*(flux(i) - flux(i - 1)) + 0.01d0*(slope(i) - slope(i - 1))
  end do
end subroutine

program advect
  implicit none
  integer :: n, i, t
  real(8), allocatable :: u(:)
  n = 500000
  allocate (u(n))
  do i = 1, n
    u(i) = iand(i, 7)
  end do
  do t = 1, 100
    call advance(n, u)
  end do
  print '(f16.12)', u(7)
end program
