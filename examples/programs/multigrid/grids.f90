! Square grids, each with half the spacing of the one before.
module grids
  implicit none
  integer, parameter :: dp = kind(1.0d0)

  ! Its points are 0 to n each way, and those on the edge stay zero.
  type level
    integer :: n
    real(dp), allocatable :: u(:, :), f(:, :), r(:, :)
  end type

  type(level), allocatable :: levels(:)

contains

  subroutine make_levels(depth)
    integer, intent(in) :: depth
    integer :: k, n

    allocate (levels(depth))
    n = 1
    do k = 1, depth
      n = 2 * n
      levels(k)%n = n
      allocate (levels(k)%u(0:n, 0:n), levels(k)%f(0:n, 0:n), levels(k)%r(0:n, 0:n))
      call fill(n, levels(k)%u, 0.0_dp)
      call fill(n, levels(k)%r, 0.0_dp)
      call fill(n, levels(k)%f, 1.0_dp / n / n)
    end do
  end subroutine

  subroutine fill(n, a, value)
    integer, intent(in) :: n
    real(dp), intent(out) :: a(0:n, 0:n)
    real(dp), intent(in) :: value
    integer :: i, j

    do j = 0, n
      do i = 0, n
        a(i, j) = value
      end do
    end do
  end subroutine

end module
