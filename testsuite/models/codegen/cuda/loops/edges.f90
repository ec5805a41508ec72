! The Fortran of edges.c.

subroutine no_trips(n, step, a, last)
  integer :: n, step, last, i
  real(8) :: a(*)
  do i = 2, n, step
    a(i) = a(i) + 1
  end do
  last = i
end subroutine

subroutine no_inner_trips(n, first, a)
  integer :: n, first, i, j
  real(8) :: a(8, *)
  do i = 1, n
    do j = first, i, 2
      a(j, i) = a(j, i) + 1
    end do
  end do
end subroutine
