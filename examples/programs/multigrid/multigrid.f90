module multigrid
  use kernels
  implicit none

contains

  recursive subroutine v_cycle(k)
    integer, intent(in) :: k

    call smooth(levels(k))
    if (k == 1) return
    call residual(levels(k))
    call restrict(levels(k)%r, levels(k - 1)%f)
    call fill(levels(k - 1)%n, levels(k - 1)%u, 0.0_dp)
    call v_cycle(k - 1)
    call prolong(levels(k - 1)%n, levels(k - 1)%u, levels(k)%u)
    call smooth(levels(k))
  end subroutine

end module
