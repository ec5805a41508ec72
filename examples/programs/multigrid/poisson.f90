! Solves Poisson's equation by multigrid.  One number decides the size of every level, which the
! loops get from a module's array, from descriptors and as arguments, through a recursion.
program poisson
  use multigrid
  implicit none
  integer :: depth, cycles, done
  character(20) :: word

  if (command_argument_count() /= 2) error stop 'usage: multigrid.out DEPTH CYCLES'
  call get_command_argument(1, word)
  read (word, *) depth
  call get_command_argument(2, word)
  read (word, *) cycles
  if (depth < 1 .or. depth > 14) error stop 'DEPTH must be from 1 to 14'

  call make_levels(depth)
  do done = 1, cycles
    call v_cycle(depth)
  end do
  associate (finest => levels(depth))
    print *, 'at the centre:', finest%u(finest%n / 2, finest%n / 2)
  end associate
end program
