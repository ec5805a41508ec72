! Advice on Fortran's arrays.
! { dg-options o2 "-O2 -Pmachine=haswell -Pwarn=none -Psize=n=4096 -Psize=lda=4096" }
! { dg-require * "x86-64" }

subroutine rows(n, lda, a, b)
  integer :: n, lda, i, j
  real(8) :: a(lda, n), b(lda, n)
  do i = 1, n
    ! { dg-loop * "'over i' in advice[0].text and 'overlap' not in said['interchange-loops']" }
    ! { dg-loop * "'from 4096 to 4104' in said['pad-leading-dimension']" }
    do j = 1, n
      a(i, j) = a(i, j) + b(i, j)
    end do
  end do
end subroutine

subroutine whole_arrays(n, a, b)
  integer :: n
  real(8) :: a(n, n), b(n, n)
  ! { dg-loop * "not innermost or 'fuse-loops' in said" }
  a = a + b
  b = b * a
end subroutine

subroutine literal(n, x)
  integer :: n, i
  real :: x(n)
  ! { dg-loop * "'float-literals' in said and 'add-restrict' not in said" }
  do i = 1, n
    x(i) = 1.8d0 * x(i) + 32
  end do
end subroutine
