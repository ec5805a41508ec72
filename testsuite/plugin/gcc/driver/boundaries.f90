! Loops over a boundary draw no warning, whatever their depth is assumed to be; alike warnings are
! grouped.
! { dg-options O2 "-O2 -Pmachine=sandybridge" }
! { dg-options O3 "-O3 -Pmachine=sandybridge" }
subroutine reflect(x_min, x_max, y_min, y_max, depth, field)
  integer :: x_min, x_max, y_min, y_max, depth, j, k
  real(8) :: field(x_min-2:x_max+2, y_min-2:y_max+2)
  do j = x_min - depth, x_max + depth
    do k = 1, depth ! { dg-loop * "size['depth'] == 2 and size['x_max'] > 1000" }
      field(j, 1 - k) = -field(j, k)
    end do
  end do
  do k = y_min - depth, y_max + depth
    do j = 1, depth
      field(x_max + j, k) = field(x_max + 1 - j, k)
    end do
  end do
end subroutine

subroutine pack(nx, ny, width, field, buffer)
  integer :: nx, ny, width, j, k
  real(8) :: field(nx, ny), buffer(*)
  do k = 1, ny
    do j = 1, width
      buffer(j + (k - 1) * width) = field(j, k)
    end do
  end do
end subroutine

subroutine five_sweeps(n, a, b)
  integer :: n, i
  real(8) :: a(n), b(n)
  do i = 1, n ! { dg-warning * "memory-bound .* on a full socket" }
    a(i) = a(i) + b(i)
  end do
  do i = 1, n ! { dg-warning * "memory-bound" }
    b(i) = a(n + 1 - i) * b(i)
  end do
  do i = 1, n ! { dg-warning * "memory-bound" }
    a(i) = a(i) - b(n + 1 - i)
  end do
  do i = 1, n
    b(i) = a(n + 1 - i) + b(i)
  end do
  do i = 1, n
    a(i) = a(i) * b(n + 1 - i)
  end do
end subroutine
