! { dg-options O2 "-O2 -Pwarn=none" }
! { dg-options O3 "-O3 -Pwarn=none" }
! { dg-require O2 "gcc>=12" }
subroutine sweep(n, m, a, b)
  integer :: n, m, i, j
  real(8) :: a(n, m), b(n, m)
  do j = 1, m
    ! { dg-loop * "scalar.id == 'carried-dependence' and 'a(i - 1, j) reads what a(i, j)' in scalar.text" }
    do i = 2, n
      a(i, j) = a(i - 1, j) * b(i, j)
    end do
  end do
end subroutine

! Both loops of the statement are on its line, and the verdict is for the inner one.
subroutine whole(n, m, a, b)
  integer :: n, m
  integer :: a(n, m), b(n, m)
  ! { dg-loop * "scalar.id == 'operation' if innermost else scalar is None" }
  ! { dg-loop O3 "not innermost or 'supported' in scalar.gcc" }
  ! { dg-require * "x86-64" }
  a = a / b
end subroutine

! The library has exp for vectors, and gfortran needs no flag to call it.
subroutine heat(n, a, b)
  integer :: n, i
  real(8) :: a(n), b(n)
  ! { dg-loop * "scalar.id == 'control-flow' and 'exp' not in scalar.text" }
  do i = 1, n
    if (b(i) > 0) a(i) = exp(b(i))
  end do
end subroutine
