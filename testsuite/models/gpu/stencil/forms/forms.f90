! Ways to write a stencil in Fortran; see forms.c.

! is sections_: 2-D stencil with a copy back, halo 1 x 1; b:scratch:1 a:field:4 f:coefficient:1
subroutine sections(n, m, steps, a, b, f, c)
  integer :: n, m, steps, t, i, j
  real(8) :: a(0:n+1, 0:m+1), b(0:n+1, 0:m+1), f(n, m), c
  do t = 1, steps
    do j = 1, m
      do i = 1, n
        b(i, j) = c * (a(i-1, j) + a(i+1, j) + a(i, j-1) + a(i, j+1)) + f(i, j)
      end do
    end do
    a(1:n, 1:m) = b(1:n, 1:m)
  end do
end subroutine

! is assumed_: 2-D stencil with a copy back, halo -1..+0 x -0..+1; b:scratch:1 a:field:2
subroutine assumed(steps, a, b)
  integer :: steps, t, i, j
  real(8) :: a(:, :), b(:, :)
  do t = 1, steps
    do j = 2, size(a, 2) - 1
      do i = 2, size(a, 1) - 1
        b(i, j) = a(i-1, j) + a(i, j+1)
      end do
    end do
    a = b
  end do
end subroutine

! is whole_: 3-D stencil with a copy back, halo 1 x 1 x 1; b:scratch:1 a:field:6
subroutine whole(n, steps, a, b)
  integer :: n, steps, t, i, j, k
  real :: a(n, n, n), b(n, n, n)
  do t = 1, steps
    do k = 2, n - 1
      do j = 2, n - 1
        do i = 2, n - 1
          b(i, j, k) = (a(i-1, j, k) + a(i+1, j, k) + a(i, j-1, k) + a(i, j+1, k) &
                        + a(i, j, k-1) + a(i, j, k+1)) / 6
        end do
      end do
    end do
    a = b
  end do
end subroutine

! is syntax_: 1-D stencil of alternating sweeps, halo 2; b:scratch:2 a:field:2
subroutine syntax(n, steps, a, b)
  integer :: n, steps, t
  real(8) :: a(n), b(n)
  do t = 1, steps
    b(2:n-1) = (a(1:n-2) + a(3:n)) / 2
    a(2:n-1) = (b(1:n-2) + b(3:n)) / 2
  end do
end subroutine
