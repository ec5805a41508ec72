! Matrix products, and walks along rows, in Fortran.
! { dg-options o2 "-O2 -Pmachine=znver3 -Pwarn=none -Psize=n=1500 -Psize=lda=1500" }
! { dg-require * "x86-64" }

subroutine first_transposed(n, lda, a, b, c)
  integer :: n, lda, i, j, k
  real(8) :: a(lda, n), b(n, n), c(n, n), s
  do j = 1, n
    do i = 1, n
      s = 0
      ! { dg-loop * "'dgemm(' + repr('T') + ', ' + repr('N') + ', ...) of a and b' in said['call-blas']" }
      ! { dg-loop * "'alpha 1 and beta 0' in said['call-blas'] and 'overlap' not in said['call-blas']" }
      do k = 1, n
        s = s + a(k, i) * b(k, j)
      end do
      c(i, j) = s
    end do
  end do
end subroutine

subroutine assumed_shape(n, a, b, c)
  integer :: n, i, j, k
  real :: a(:, :), b(:, :), c(:, :)
  do j = 1, n
    do k = 1, n
      ! { dg-loop * "'sgemm(' + repr('N') + ', ' + repr('T') in said['call-blas']" }
      do i = 1, n
        c(i, j) = c(i, j) + b(j, k) * a(i, k)
      end do
    end do
  end do
end subroutine

subroutine tridiagonal(n, a, lower, upper)
  integer :: n, i, k
  real(8) :: a(n, n), lower(n, n), upper(n, n)
  do i = 1, n
    ! { dg-loop * "'order k, i' in said['distribute-loops']" }
    do k = 2, n
      a(i, k) = (a(i, k) - a(i, k - 1)) / lower(i, k)
    end do
    do k = n - 1, 1, -1
      a(i, k) = a(i, k) - upper(i, k) * a(i, k + 1)
    end do
  end do
end subroutine

subroutine forward_substitution(n, a, x)
  integer :: n, i, k
  real(8) :: a(n, n), x(n), s
  do i = 1, n
    s = x(i)
    ! { dg-loop * "'making s an array over i' in said['distribute-loops']" }
    do k = 1, i - 1
      s = s - a(i, k) * x(k)
    end do
    x(i) = s / a(i, i)
  end do
end subroutine
