! A window of two rows by two columns, whose loops are unrolled.
!   flags: -O3 -march=native -fno-inline -fno-ipa-cp
!   case: -D nx=2000 -D ny=2000
subroutine total(nx, ny, u, v, w, s)
  integer :: nx, ny, j, k, jj, kk
  real(8) :: u(nx+1,ny+1), v(nx+1,ny+1), w(nx,ny), s, t
  s = 0
  do k = 1, ny
    do j = 1, nx ! HOT
      t = 0
      do kk = k, k+1
        do jj = j, j+1
          t = t + u(jj,kk)**2 + v(jj,kk)**2
        end do
      end do
      s = s + w(j,k)*t
    end do
  end do
end
program p
  real(8), allocatable :: u(:,:), v(:,:), w(:,:)
  real(8) :: s, best
  integer(8) :: a, b, rate
  n = 2000
  allocate(u(n+1,n+1), v(n+1,n+1), w(n,n)); u = 1; v = 1; w = 1; best = 1e9
  do i = 1, 10
    call system_clock(a, rate); call total(n, n, u, v, w, s); call system_clock(b)
    best = min(best, real(b-a,8)/rate)
  end do
  if (s > 0) print '(f14.4)', best*1d9/n/n
end
