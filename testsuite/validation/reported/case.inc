! What case.h is for the cases in Fortran.
module timing
  implicit none
contains
  subroutine time(iterations, run)
    integer, intent(in) :: iterations
    external :: run
    integer(8) :: start, finish, rate
    integer :: repeats, repeat, trial
    real(8) :: best, t, total
    repeats = 1; best = 1d30; total = 0; trial = 0
    do while (trial < 3 .or. total < 0.12d0)
      call system_clock(start, rate)
      do repeat = 1, repeats
        call run()
      end do
      call system_clock(finish)
      t = real(finish - start, 8) / rate; total = total + t
      if (t < 2d-3 .and. trial == 0) then
        repeats = repeats * 2
      else
        trial = trial + 1; best = min(best, t / repeats)
      end if
    end do
    print '(f14.4)', best * 1d9 / iterations
  end subroutine
end module
