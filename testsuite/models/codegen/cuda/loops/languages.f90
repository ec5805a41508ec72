! The Fortran of languages.cc.

subroutine gemv(m, n, alpha, a, lda, x, y)
  integer :: m, n, lda, i, j
  real(8) :: alpha, a(lda, *), x(*), y(*), temp
  do j = 1, n
    temp = 0
    do i = 1, m
      temp = temp + a(i, j) * x(i)
    end do
    y(j) = y(j) + alpha * temp
  end do
end subroutine

subroutine strided(n, x, incx, total)
  integer :: n, incx, i
  real(8) :: x(*), total
  do i = 1, n * incx, incx
    total = total + abs(x(i))**3
  end do
end subroutine

subroutine relax(n, m, steps, a, b, f, c)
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
