! The steps of a cycle.  A level's f and r are scaled by the square of its spacing.
module kernels
  use grids
  implicit none

contains

  ! One sweep of Gauss-Seidel.
  subroutine smooth(g)
    type(level), intent(inout) :: g
    integer :: i, j

    do j = 1, g%n - 1
      do i = 1, g%n - 1
        g%u(i, j) = (g%f(i, j) + g%u(i + 1, j) + g%u(i, j - 1) + g%u(i, j + 1) + g%u(i - 1, j)) / 4
      end do
    end do
  end subroutine

  subroutine residual(g)
    type(level), intent(inout) :: g
    integer :: i, j

    do j = 1, g%n - 1
      do i = 1, g%n - 1
        g%r(i, j) = g%f(i, j) - 4 * g%u(i, j) &
                    + g%u(i - 1, j) + g%u(i + 1, j) + g%u(i, j - 1) + g%u(i, j + 1)
      end do
    end do
  end subroutine

  subroutine restrict(fine, coarse)
    real(dp), intent(in) :: fine(0:, 0:)
    real(dp), intent(inout) :: coarse(0:, 0:)
    integer :: i, j

    do j = 1, ubound(coarse, 2) - 1
      do i = 1, ubound(coarse, 1) - 1
        coarse(i, j) = 2 * fine(2 * i, 2 * j) &
                       + (fine(2 * i - 1, 2 * j) + fine(2 * i + 1, 2 * j) &
                          + fine(2 * i, 2 * j - 1) + fine(2 * i, 2 * j + 1)) / 2
      end do
    end do
  end subroutine

  ! Adds the coarse solution, interpolated, to the fine one.
  subroutine prolong(n, c, fine)
    integer, intent(in) :: n
    real(dp), intent(in) :: c(0:n, 0:n)
    real(dp), intent(inout) :: fine(0:2 * n, 0:2 * n)
    integer :: i, j

    do j = 0, n - 1
      do i = 0, n - 1
        fine(2 * i, 2 * j) = fine(2 * i, 2 * j) + c(i, j)
        fine(2 * i + 1, 2 * j) = fine(2 * i + 1, 2 * j) + (c(i, j) + c(i + 1, j)) / 2
        fine(2 * i, 2 * j + 1) = fine(2 * i, 2 * j + 1) + (c(i, j) + c(i, j + 1)) / 2
        fine(2 * i + 1, 2 * j + 1) = fine(2 * i + 1, 2 * j + 1) &
                                     + (c(i, j) + c(i + 1, j) + c(i, j + 1) + c(i + 1, j + 1)) / 4
      end do
    end do
  end subroutine

end module
