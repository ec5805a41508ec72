! Old Fortran keeps its sizes and arrays in common blocks, and passes string lengths unseen.
! { dg-options O2 "-O2 -Pwarn=none" }
! { dg-options O3 "-O3 -Pwarn=none" }
      subroutine named
      common /grid/ np, x(5000), y(5000)
! { dg-loop * "size == {'np': 5000} and sorted(a.array for a in accesses) == ['x', 'y', 'y']" }
      do i = 1, np
        y(i) = y(i) + x(i)
      end do
      end

      subroutine blank
      common nq, q(300)
! { dg-loop * "size == {'nq': 300} and {a.array for a in accesses} == {'q'}" }
      do i = 1, nq
        q(i) = 2 * q(i)
      end do
      end

      subroutine codes(word, c)
      character*(*) word
      real c(*)
! { dg-loop * "list(size) == ['word.len']" }
      do i = 1, len(word)
        c(i) = ichar(word(i:i))
      end do
      end

      subroutine picked(k, a)
      common /ends/ last(10)
      real a(*)
! { dg-loop * "all(name.startswith('trips@') for name in size)" }
      do i = 1, last(k)
        a(i) = 2 * a(i)
      end do
      end
