! As orders.c.

! A last extent of 1 is the old way to write *.
subroutine walk(first, n, x)
  integer first
  real(8) x(3, 1)
  do j = first, n
    x(1, j) = x(1, j - 1) + 1
  end do
end

! is shear: parallel j
subroutine shear(first, n, a)
  integer first
  real(8) a(2048, 1)
  do i = 1, n
    do j = first, n
      a(i, j) = a(i + 1, j - 1) + 1
    end do
  end do
end

! is halo: parallel j
! is halo: parallel i
! is halo: interchange j i
! is halo: block j i
! is halo: distribute j i
subroutine halo(lo, hi, bottom, top, a, b)
  integer :: lo, hi, bottom, top, i, j
  real(8) :: a(lo - 2:hi + 2, bottom - 2:top + 2), b(lo - 2:hi + 2, bottom - 2:top + 2)
  do j = bottom, top
    do i = lo, hi
      a(i, j) = 2 * b(i, j)
    end do
  end do
end

! The variable of a loop with a step is computed on the line of its directive.
! is before: parallel k
! is stepped: parallel i
! is stepped: parallel j
! is stepped: interchange i j
! is stepped: block i j
! is stepped: distribute i j
subroutine before(n, a)
  real(8) a(n)
  !$omp simd
  do k = 1, n
    a(k) = 2 * a(k)
  end do
end
subroutine stepped(n, m, a)
  real(8) a(m, *)
  !$omp parallel do private(j)
  do i = 1, n, 2
    do j = 1, m
      a(j, i) = 1
    end do
  end do
end
