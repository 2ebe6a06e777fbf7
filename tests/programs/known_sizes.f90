! The compiler knows these sizes from the host and the calls, and so leaves no scalar remainder.
program known_sizes
  implicit none
  integer, parameter :: n = 402, terms = 64
  real(8), save :: a(2, n, n), b(2, n, n)
  complex(4), save :: w(n, terms), sums(n)
  call random_number(a)
  w = a(1, 1, 1)
  call react(n, a, b)
  call react(n, b, a)
  call add_terms(w, sums)
  call add_some(w, sums, 9 + command_argument_count())
  print *, a(1, 5, 5), sums(3)
contains
  subroutine react(m, old, new)
    integer, intent(in) :: m
    real(8), intent(in) :: old(2, m, m)
    real(8), intent(inout) :: new(2, m, m)
    integer :: i, j
    do j = 2, m - 1
      do i = 2, m - 1 ! 400 iterations
        new(1, i, j) = old(1, i - 1, j) + old(1, i + 1, j) - old(1, i, j) * old(2, i, j)
        new(2, i, j) = old(2, i - 1, j) * old(2, i + 1, j) + 0.5d0 * old(1, i, j)
      end do
    end do
  end subroutine

  subroutine add_terms(w, sums)
    complex(4), intent(in) :: w(n, terms)
    complex(4), intent(out) :: sums(n)
    complex(4) :: total
    integer :: i, k
    do i = 1, n
      total = 0
      do k = 1, terms ! 64 iterations
        total = total + w(i, k) * w(1, k)
      end do
      sums(i) = total
    end do
  end subroutine

  subroutine add_some(w, sums, wanted)
    complex(4), intent(in) :: w(n, *)
    complex(4), intent(inout) :: sums(n)
    integer, intent(in) :: wanted
    complex(4) :: total
    integer :: i, k, terms
    terms = wanted
    do i = 1, n
      total = 0
      do k = 1, terms ! 9 iterations, since this variable hides the constant
        total = total + w(i, k) * w(2, k)
      end do
      sums(i) = sums(i) + total
    end do
  end subroutine
end program
